from learnsim_analysis.cli.options import Plugins, ScenarioArgument, Sets, load_scenario
from learnsim_analysis.cli.terminal import show


def check(source: ScenarioArgument, sets: Sets = None, plugins: Plugins = None) -> None:
    """Validate a scenario, and say what to expect of it."""
    from learnsim_analysis.preflight.scenario_check import check

    show(check(load_scenario(source, sets, plugins)))
