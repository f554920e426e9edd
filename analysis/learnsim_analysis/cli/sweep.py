from typing import Annotated

import typer

from learnsim_analysis.cli import studying
from learnsim_analysis.cli.options import Json, NoPlots, Out, Plugins, Sets


def sweep(
    context: typer.Context,
    source: studying.StudyArgument,
    vary: studying.Vary = None,
    sets: Sets = None,
    replicates: Annotated[
        int | None, typer.Option(metavar="N", help="Runs at each point. Default: 5.")
    ] = None,
    design: Annotated[
        str | None, typer.Option(metavar="grid|latin|sobol", help="Which points. Default: every combination.")
    ] = None,
    samples: Annotated[
        int | None, typer.Option(metavar="N", help="The points of a Latin or Sobol design. Default: 64.")
    ] = None,
    seed: studying.FirstSeed = None,
    jobs: studying.Jobs = None,
    cluster: studying.Cluster = None,
    out: Out = None,
    as_json: Json = False,
    no_plots: NoPlots = False,
    plugins: Plugins = None,
) -> None:
    """Run many settings with the same seeds. The same command again resumes."""
    from learnsim_analysis.studies.sweeping import sweep

    with studying.shared_arguments(context) as shared:
        result = sweep(source, design=design, samples=samples, **shared)
    studying.finish(result, as_json, no_plots)
