"""`plan`: search on the earlier rows of a table, confirm on the later ones, and write the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from learnsim.errors import InputError
from learnsim.scenario.document.overrides import Document, merged
from learnsim.scenario.loading import load
from learnsim.scenario.scenario import Scenario
from learnsim_analysis.planning import files
from learnsim_analysis.planning.page.words import Words
from learnsim_analysis.planning.rows import require_rows
from learnsim_analysis.planning.search.aims import Aim, Budget, Within
from learnsim_analysis.planning.search.candidates import Candidates
from learnsim_analysis.planning.search.choosing import choose
from learnsim_analysis.planning.search.confirming import confirm, stated_times
from learnsim_analysis.planning.search.split import earlier_part, split_time
from learnsim_analysis.planning.search.trials import EARLIER, WHOLE, Stage, Trials
from learnsim_analysis.studies.execution.session import Where, check_where, open_session
from learnsim_analysis.studies.spec.points import PointMaker, Progress
from learnsim_analysis.studies.spec.study import Case, Study, read_study
from learnsim_analysis.text.wording import Moment

if TYPE_CHECKING:
    from pandas import DataFrame

WITHIN = 0.01


@dataclass(frozen=True, repr=False)
class Plan:
    """What `plan` found. Printed, it is the decision and the rule in words.

    Examples:
        >>> from learnsim_analysis.planning import sample_fleet
        >>> result = plan(sample_fleet(shops=1, days=50), jobs=0)
        >>> result.scenario.record.score_from == result.summary["held_out_from"]
        True
    """

    summary: dict[str, Any]
    """What `--json` prints."""
    scenario: Scenario
    """The plan as a scenario, scored on the held-out part."""
    runs: "DataFrame"
    """A row for each run of the search and of the confirmation."""
    words: str
    folder: Path | None

    def __repr__(self) -> str:
        return self.words


def plan(
    source: Scenario | str | Path | Mapping[str, Any],
    *,
    within: float | None = None,
    budget: float | None = None,
    budget_per: float | None = None,
    held_out_from: Moment | None = None,
    overrides: Mapping[str, Any] | None = None,
    tables: Mapping[str, "DataFrame"] | None = None,
    models: Mapping[str, Any] | None = None,
    plugins: Sequence[str | Path] = (),
    progress: Progress | None = None,
    **where: Unpack[Where],
) -> Plan:
    """Find when to retrain a fleet and on how many learners. The scenario's own are today's practice.

    The plan is the cheapest whose score is `within` a share of today's: 0.01, unless given. Or it is the best
    that a `budget` buys, for every `budget_per` time units or else for the held-out part. That part is the
    last third of the scored rows, unless `held_out_from` gives a time or a date. The arguments from
    `overrides` to `plugins` go to `load`, and `where` is as for `sweep`.

    Examples:
        >>> from learnsim_analysis.planning import sample_fleet
        >>> summary = plan(sample_fleet(shops=1, days=120), within=0.02, jobs=0).summary
        >>> summary["plan"]["retrainings"] < summary["today"]["retrainings"]
        True
    """
    check_where(where)
    if not isinstance(source, Scenario):
        source = load(source, overrides, tables=tables, models=models, plugins=plugins)
    elif overrides or tables or models or plugins:
        raise InputError(
            "A loaded scenario is complete. Give overrides, tables, models and plug-ins to `load`."
        )
    require_rows(source)
    whole = source.with_({"record.uses": None, "record.interval": None})
    split = split_time(whole, held_out_from)
    earlier = earlier_part(whole, split)
    aim = _aim(within, budget, budget_per, earlier, whole.duration - split)
    candidates = Candidates(earlier)
    maker = PointMaker(_study({EARLIER: earlier, WHOLE: whole}), 1, progress)
    maker.point({"case": EARLIER}, {"policy": candidates.today.policy})  # so that it knows of the models
    with open_session(maker, "plan", where) as session:
        trials = Trials(session)
        # A default speed follows the rate of the rows, and a resumed study has its first measured times.
        times = stated_times(earlier.with_())
        choice = choose(trials, Stage("search", EARLIER, times), earlier, candidates, aim)
        held_out = Stage("held out", WHOLE, times | {"record.score_from": split})
        found = confirm(trials, held_out, choice, candidates, aim)
        runs, folder = files.runs_table(trials.done.values(), found), session.folder if session.kept else None
        if folder:
            files.write(folder, found, runs)
    return Plan(files.summary(found), found.scenario, runs, str(Words(found)), folder)


def _study(scenarios: Mapping[str, Scenario]) -> Study:
    """Its drafts have no policy, so that a candidate inherits no key of today's."""
    bare: Document = {"policy": None, "entity": {"forget_on_break": None}}
    cases = {
        name: Case(replace(own.draft, document=merged(own.draft.document, bare)), {}, own)
        for name, own in scenarios.items()
    }
    return replace(read_study(scenarios[WHOLE], {}), cases=cases)


def _aim(
    within: float | None, budget: float | None, per: float | None, earlier: Scenario, held_out: float
) -> Aim:
    if budget is None:
        if per is not None:
            raise InputError("budget_per needs a budget.")
        if not 0 <= (within := WITHIN if within is None else within) < 1:
            raise InputError(f"within: expected a share from 0 to under 100%, not {within:.0%}.")
        return Within(within)
    if within is not None:
        raise InputError("Give within or a budget, not both: each says what the plan is to be.")
    if not (isfinite(budget) and budget >= 0 and (per is None or 0 < per < float("inf"))):
        raise InputError("budget: expected an amount of 0 or more, for a time above 0.")
    if not earlier.entity.price:
        raise InputError("A budget needs the price of a machine's time. Give --price, or entity.price.")
    if not any(own.charge(1, 1)[1] for own in earlier.tariffs.values()):
        raise InputError(
            "A budget needs retraining to take time. Give --retraining-takes, or retraining_takes."
        )
    rate = budget / earlier.entity.price / (per or held_out or 1)
    return Budget(rate, earlier.duration - earlier.record.score_from)
