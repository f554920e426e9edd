"""What `learnsim check` prints: the computed defaults, what to expect, and what looks wrong."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from rich.console import RenderableType

from learnsim.scenario.estimates.outlook import Outlook
from learnsim.scenario.scenario import Scenario
from learnsim.scenario.spec import ProcessSpec
from learnsim.world.cursor import drawing_on_tables
from learnsim.world.specs import GoalSpec
from learnsim_analysis.text.layout import prose, spaced, table
from learnsim_analysis.text.wording import listed, number, times_of

Spec = TypeVar("Spec", GoalSpec, ProcessSpec)

RARELY_FREE = 0.05


def check(scenario: Scenario) -> RenderableType:
    outlook = Outlook(scenario)
    goals, processes = _families(scenario.goals), _families(scenario.processes)
    scored = {name: sum(map(outlook.scored_uses, own)) for name, own in goals.items()}
    models = [own[0].learning.model for own in processes.values()]
    times = times_of(scenario)
    defaults = list(_defaults(scenario))
    parts: list[RenderableType] = [
        prose(scenario.name, f" is valid. {' '.join(scenario.description.split())}"),
        *([table("Computed defaults", ["key", "value"], defaults)] if defaults else []),
        table(
            "Goals",
            ["goal", "copies", "importance", "pursuits", "scored uses"],
            [
                [
                    name,
                    _number(len(own)),
                    _range(goal.importance for goal in own),
                    f"{sum(map(outlook.pursuits, own)):,.0f}",
                    f"{scored[name]:,.0f}",
                ]
                for name, own in goals.items()
            ],
        ),
        table(
            "Processes",
            [
                "process",
                "copies",
                "model" if any(models) else "dendrites",
                "time between pursuits",
                "one retraining takes",
            ],
            [
                [
                    name,
                    _number(len(own)),
                    own[0].learning.model
                    or _range(process.dendrites for process in own) + " dendrites" * any(models),
                    _range(process.mean_gap for process in own),
                    _range(
                        map(outlook.retraining_time, own), times.spent if own[0].learning.model else _number
                    ),
                ]
                for name, own in processes.items()
            ],
        ),
    ]
    if scenario.tables or scenario.traces:
        from learnsim_analysis.preflight.table_check import describe

        parts.append(describe(scenario))
    unscored = [name for name, uses in scored.items() if uses < 1]
    warnings = [*_of_capacity(scenario, outlook), *_of_tables(scenario), *_of_waste(scenario, unscored)]
    return spaced([*parts, *(prose("Warning: ", warning, "bold yellow") for warning in warnings)])


def _families(specs: Sequence[Spec]) -> dict[str, list[Spec]]:
    families = defaultdict(list)
    for spec in specs:
        families[spec.declared].append(spec)
    return families


def _number(value: float) -> str:
    return number(value, 4)


def _range(values: Iterable[float], worded: Callable[[float], str] = _number) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(map(worded, (ordered[0], ordered[-1]))))


def _defaults(scenario: Scenario) -> Iterator[list[str]]:
    """The values that were worked out from the rest of the scenario."""
    declared = scenario.declared
    if "duration" not in scenario.draft.document:
        yield ["duration", _number(scenario.duration)]
    if scenario.origin:
        yield ["time 0", f"{scenario.origin:%Y-%m-%d %H:%M:%S}"]
        yield ["time_unit", scenario.time_unit]
    of_networks = not all(own.model for own in declared.processes.values())
    for section in ("record", "entity", "policy"):
        written = vars(getattr(declared, section))
        for key, value in vars(getattr(scenario, section)).items():
            if (
                isinstance(value, int | float)
                and value != written.get(key)
                and (of_networks or key != "speed")
            ):
                yield [f"{section}.{key}", _number(value)]


def _of_capacity(scenario: Scenario, outlook: Outlook) -> Iterator[str]:
    allowed = scenario.entity.while_in_use
    busy = [own.declared for own in scenario.processes if outlook.share_free(own) < RARELY_FREE]
    if busy and allowed != "all":
        jobs = "Only `adjust`" if allowed == "adjust" else "No job"
        yield (
            f"nearly always in use: {listed(busy)}. {jobs} may "
            'start then. Shorten `lasts`, or set entity.while_in_use = "all".'
        )
    if scenario.entity.answering_load:
        if patient := [own.declared for own in scenario.goals if own.deadline is None]:
            yield f"no deadline, so waiting for an answer adds nothing to the error of: {listed(patient)}."
    elif hurried := [own.declared for own in scenario.goals if own.deadline is not None]:
        yield f"without entity.answering_load, the deadline does nothing for: {listed(hurried)}."
    if (load := outlook.load()) + (answering := scenario.entity.answering_load) > 1:
        every = getattr(scenario.policy, "every", None)
        when = f"every {every:g}" if isinstance(every, float) else "at the start and after each change"
        yield (
            f"more work is asked for than can be done: retraining each process {when} takes {load:.3g} times "
            f"the learners' time{f', and answering {answering:g}' * bool(answering)}. "
            "Raise entity.speed or entity.learners, unless overload is the point."
        )


def _of_tables(scenario: Scenario) -> Iterator[str]:
    repeated = [
        name
        for name, settings, rows, goals in drawing_on_tables(scenario.goals, scenario.sources, scenario.feeds)
        if settings.at_end == "repeat"
        and sum(goal.usage.expected(scenario.duration) * goal.uses for goal in goals) > rows
    ]
    if repeated:
        yield f"rows that may have been learned come again, which flatters the error: {listed(repeated)}."
    named = {
        (process.source, column)
        for process in scenario.declared.processes.values()
        for column in (*(process.inputs or ()), *(process.candidates or ()), *process.lags)
    }
    calendars = [(name, part) for name, own in scenario.tables.items() for part in own.settings.calendar]
    if unnamed := [part for name, part in calendars if (name, part) not in named]:
        yield f"no process names these parts of the calendar among its inputs: {listed(unnamed)}."


def _of_waste(scenario: Scenario, unscored: Sequence[str]) -> Iterator[str]:
    if unscored:
        yield f"no use is likely to be scored for: {listed(unscored)}. See duration, warmup and score_from."
    used = {name for goal in scenario.goals for name in goal.processes}
    if idle := [process.declared for process in scenario.processes if process.name not in used]:
        yield f"no goal uses: {listed(idle)}."
    read = {process.source for process in scenario.declared.processes.values()}
    if unread := [name for name in scenario.declared.sources if name not in read]:
        yield f"no process reads: {listed(unread)}."
