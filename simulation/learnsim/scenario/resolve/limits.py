"""Refuses a scenario that is too large, before it takes any memory."""

from collections import Counter

from learnsim.scenario.estimates.footprint import LIBRARIES, footprint, machine_memory
from learnsim.scenario.faults import Faults
from learnsim.scenario.resolve.defaults import margin
from learnsim.scenario.sections import Sections
from learnsim.scenario.spec import ScenarioSpec
from learnsim.world.cursor import drawing_on_tables, too_few_rows
from learnsim.world.replay import TableSettings

MOST_DENDRITES = 1_000_000
MOST_USES = 10**10
MOST_INTERVALS = 1_000_000
MOST_CHANGES = 10_000_000
MOST_TICKS = 10**9
MOST_COLUMNS = 2_000_000


def check_widths(sections: Sections, faults: Faults) -> None:
    """A few lines can ask for a great many columns, and each is listed for each process."""
    generated = {name: own for name, own in sections.sources.items() if not isinstance(own, TableSettings)}
    readers, total = Counter(process.source for process in sections.processes.values()), 0
    for name, source in generated.items():
        if (total := total + len(source.layout().columns) * max(1, readers[name])) > MOST_COLUMNS:
            faults.add(("sources",), f"the processes read over {MOST_COLUMNS:,} columns, which is the limit")
            faults.stop()


def check(scenario: ScenarioSpec, faults: Faults) -> None:
    duration = scenario.duration
    uses = sum(goal.usage.expected(duration) * goal.uses * len(goal.processes) for goal in scenario.goals)
    changes = sum(source.settings.changes(duration) for source in scenario.sources.values())
    for key, amount, most, what in (
        (("goals",), uses, MOST_USES, "expected uses"),
        (("sources",), changes, MOST_CHANGES, "jumps and changes of context"),
        (("record", "interval"), duration / scenario.record.interval, MOST_INTERVALS, "reporting intervals"),
        *(
            (("policy", key), duration / step, MOST_TICKS, f"steps of {step:.3g}")
            for key in ("window", "every", "cadence")
            if isinstance(step := getattr(scenario.policy, key, None), float) and step
        ),
    ):
        if not amount <= most:
            faults.add(key, f"{amount:.3g} {what} are over the limit of {most:,}")
    by_size = sorted(scenario.processes, key=lambda process: process.dendrites)
    for process in {process.declared: process for process in by_size}.values():
        if process.dendrites > MOST_DENDRITES:
            faults.add(
                ("processes", process.declared),
                f"a network of {process.dendrites:,} dendrites is over the limit of {MOST_DENDRITES:,}. "
                "Give it fewer hidden neurons, inputs or classes",
            )
    if not faults:
        _check_memory(scenario, _check_rows(scenario, faults), faults)


def _check_rows(scenario: ScenarioSpec, faults: Faults) -> float:
    """Refuse a table that is sure to be too short. Gives the pursuits whose rows are dealt out beforehand."""
    dealt = 0.0
    for name, settings, rows, goals in drawing_on_tables(scenario.goals, scenario.sources, scenario.feeds):
        pursuits = [goal.usage.expected(scenario.duration) for goal in goals]
        wanted = sum(count * goal.uses for count, goal in zip(pursuits, goals, strict=True))
        certain = all(goal.usage.end is not None and not goal.usage.shocks.listed for goal in goals)
        if settings.at_end == "error" and wanted > rows + (0 if certain else margin(rows, goals)):
            faults.add(("sources", name), f"{too_few_rows(rows)} They want about {wanted:,.0f}")
        dealt += sum(pursuits if settings.at_end == "repeat" else (min(count, rows) for count in pursuits))
    return dealt


def _check_memory(scenario: ScenarioSpec, dealt: float, faults: Faults) -> None:
    needs = footprint(scenario, dealt)
    if (needed := LIBRARIES + needs.total()) > (there := machine_memory()):
        ((section, key), _), *_ = needs.most_common()
        faults.add(
            (section,),
            f"the run needs about {needed / 1e9:,.1f} GB of memory, and there are {there / 1e9:,.1f} GB. "
            f"{'Raise' if key == 'interval' else 'Lower'} `{key}`, or have fewer or smaller processes",
        )
