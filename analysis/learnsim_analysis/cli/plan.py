import re
import tomllib
from dataclasses import replace
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learnsim.errors import InputError
from learnsim_analysis.cli import studying
from learnsim_analysis.cli.options import (
    EachColumn,
    Group,
    Horizon,
    Json,
    Out,
    Output,
    Plugins,
    Sets,
    Time,
    overrides,
)
from learnsim_analysis.cli.terminal import say, show, show_json

if TYPE_CHECKING:
    from learnsim.scenario.scenario import Scenario

OF_A_TABLE = ("output", "time", "group", "horizon", "each_column", "model")


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def plan(
    context: typer.Context,
    source: Annotated[
        str,
        typer.Argument(metavar="SCENARIO_OR_TABLE", help="A scenario, or a CSV, TSV, Excel or Parquet file."),
    ],
    within: Annotated[
        str | None, _text("SHARE", "The cheapest plan whose score is this near today's. Default: 1%.")
    ] = None,
    budget: Annotated[
        str | None, _text("COST", "The best plan that this buys: 500/month, or 500 for the held-out part.")
    ] = None,
    today: Annotated[
        str | None, _text("EVERY", "How often all models are retrained now: 7d, or never.")
    ] = None,
    learners: Annotated[int | None, _text("N", "The machines that retrain them now.")] = None,
    retraining_takes: Annotated[str | None, _text("TIME", "Of one retraining: 90min, or measured.")] = None,
    price: Annotated[str | None, _text("AMOUNT", "Of one machine: 3/h, or 3 for one time unit.")] = None,
    metric: Annotated[str | None, _text("NAME", "mae, rmse, mape, log_loss, auc or spreads.")] = None,
    held_out_from: Annotated[
        str | None, _text("TIME", "The date or time from which to confirm. Default: the last third.")
    ] = None,
    output: Output = None,
    time: Time = None,
    group: Group = None,
    each_column: EachColumn = False,
    horizon: Horizon = None,
    model: Annotated[
        str | None, _text("NAME", "For a table: ridge, the default; trees; or a plug-in's.")
    ] = None,
    sets: Sets = None,
    jobs: studying.Jobs = None,
    cluster: studying.Cluster = None,
    out: Out = None,
    as_json: Json = False,
    plugins: Plugins = None,
) -> None:
    """Find when to retrain a fleet and on how many machines, and confirm it on rows that were held out."""
    from learnsim_analysis.planning import files, planner
    from learnsim_analysis.text.lengths import read_amount

    share = None if within is None else _share(within)
    scenario = _scenario(source, context.params)
    scenario = scenario.with_(_practice(scenario, today, learners, retraining_takes, price, metric))
    amount, per = (
        (None, None) if budget is None else read_amount(budget, scenario.named_time_unit, "--budget")
    )
    with studying.stage_bars() as progress:
        result = planner.plan(
            scenario,
            within=share,
            budget=amount,
            budget_per=per,
            held_out_from=held_out_from,
            progress=progress,
            jobs=jobs,
            cluster=cluster,
            out=out,
            under="runs",
            command=studying.command(context),
        )
    if as_json:
        show_json(result.summary)
    else:
        show(result.words)
    say(f"\nSaved in {result.folder}: the page is {files.PAGE}, and the plan {files.SCENARIO}.")


def _share(text: str) -> float:
    """A bare 0.5 might be either."""
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*", text)
    if not found or not (found[2] or float(found[1]) <= 0.1):
        raise InputError(f"--within: expected a share with its sign, such as 1%, not {text!r}.")
    return float(found[1]) / (100 if found[2] else 1)


def _scenario(source: str, given: dict[str, Any]) -> "Scenario":
    from learnsim.scenario.loading import load

    path, plugins = Path(expanduser(source)), given["plugins"] or ()
    if path.suffix.lower() not in ("", ".toml", ".json"):
        return _fitted_to(path, given)
    if stray := [name for name in OF_A_TABLE if given[name]]:
        raise InputError(f"--{stray[0].replace('_', '-')} is about a table. Change a scenario with --set.")
    return load(source, overrides(given["sets"]), plugins=plugins)


def _fitted_to(table: Path, given: dict[str, Any]) -> "Scenario":
    """As by `new`, but its guesses see only the rows that the search does."""
    from learnsim.scenario.loading import load
    from learnsim.world.tables.settings import TableFormat
    from learnsim_analysis.planning.rows import axis_of
    from learnsim_analysis.planning.search.split import SEARCHED, split_time
    from learnsim_analysis.preflight.starter import fitted_text

    sets = overrides(given["sets"])
    spelling = {
        key for key in sets if key.removeprefix("sources.data.").split(".")[0] in TableFormat.model_fields
    }
    output, time, group = (given[name] or [] for name in ("output", "time", "group"))
    reading = {key: sets.pop(key) for key in spelling}
    rest = given["horizon"], given["each_column"], given["model"] or "ridge"

    def fitted(share: float) -> tuple["Scenario", list[str]]:
        text, remarks = fitted_text(Path("plan.toml"), table, output, time, group, reading, *rest, share)
        # A stated time spares the measuring, which is needless if the user gives one.
        today = {"name": table.stem, "policy": {"kind": "periodic"}, "entity": {"retraining_takes": 0}}
        return load(tomllib.loads(text) | today, sets, plugins=given["plugins"] or ()), remarks

    scenario, remarks = fitted(SEARCHED)
    if given["held_out_from"] is not None:
        rows = scenario.tables["data"].table
        early = axis_of(scenario, rows).times(rows.times) < split_time(scenario, given["held_out_from"])
        scenario, remarks = fitted(float(early.mean()))
    say("\n".join(remarks))
    if given["today"] is None and not any(key.startswith("policy.") for key in sets):
        say("Today's practice is taken to be a retraining after every 64 rows. For another, give --today.")
    classes = {bool(output.classes) for own in scenario.processes for output in own.outputs}
    defaults: dict[str, Any] = {
        "record.metric": "spreads" if len(classes) > 1 else "log_loss" if True in classes else "mae"
    }
    if given["retraining_takes"] is None and "entity.speed" not in sets:
        defaults["entity.retraining_takes"] = None
    draft = replace(scenario.draft, label=str(table))
    return scenario.from_draft(draft.with_(defaults | sets, None), scenario.cache)


def _practice(
    scenario: "Scenario",
    today: str | None,
    learners: int | None,
    takes: str | None,
    price: str | None,
    metric: str | None,
) -> dict[str, Any]:
    from learnsim_analysis.text.lengths import read_amount, read_length

    unit = scenario.named_time_unit
    changes = {"entity.learners": learners, "record.metric": metric}
    known: dict[str, Any] = {key: own for key, own in changes.items() if own is not None}
    if today is not None and today.strip().lower() == "never":
        known["policy"] = {"kind": "never", "until_full": True}
    elif today is not None:
        known["policy"] = {"kind": "periodic", "every": read_length(today, unit, "--today")}
    if takes is not None:
        time = takes if takes == "measured" else read_length(takes, unit, "--retraining-takes")
        known |= {"processes.*.retraining_takes": time, "entity.retraining_takes": None, "entity.speed": None}
    if price is not None:
        amount, per = read_amount(price, unit, "--price")
        known["entity.price"] = amount / (per or 1)
    return known
