from typing import Annotated

import typer

from learnsim_analysis.cli import studying
from learnsim_analysis.cli.options import Json, NoPlots, Out, Plugins, Sets


def compare(
    context: typer.Context,
    source: studying.StudyArgument,
    policies: Annotated[
        str,
        typer.Option(
            metavar="A,B,…", help='Kinds, or tables such as {kind="periodic",every=50}. A is the reference.'
        ),
    ],
    vary: studying.Vary = None,
    sets: Sets = None,
    tune: Annotated[bool, typer.Option("--tune", help="First tune each policy, on other seeds.")] = False,
    trials: Annotated[
        int, typer.Option(metavar="N", help="Settings that --tune tries for each policy.")
    ] = 16,
    replicates: Annotated[
        int | None, typer.Option(metavar="N", help="Runs of each policy. Default: 10.")
    ] = None,
    seed: studying.FirstSeed = None,
    jobs: studying.Jobs = None,
    cluster: studying.Cluster = None,
    out: Out = None,
    as_json: Json = False,
    no_plots: NoPlots = False,
    plugins: Plugins = None,
) -> None:
    """Compare policies in the same worlds: the best one, paired differences, and score against cost."""
    from learnsim_analysis.studies.comparing import compare

    with studying.shared_arguments(context) as shared:
        result = compare(source, studying.values_of(policies), tune=tune, trials=trials, **shared)
    studying.finish(result, as_json, no_plots)
