import webbrowser
from threading import Thread
from typing import Annotated

import typer

from learnsim_analysis.cli.options import Plugins, ScenarioArgument, Seed, Sets, load_scenario, overrides
from learnsim_analysis.cli.terminal import say


def view(
    source: ScenarioArgument,
    sets: Sets = None,
    seed: Seed = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8765,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    plugins: Plugins = None,
) -> None:
    """Watch a run in the browser, step by step. The page is served on 127.0.0.1."""
    from learnsim_analysis.live.controls import Launch
    from learnsim_analysis.live.server import serve

    def ready(address: str) -> None:
        say(f"The live page is at {address}\nCtrl-C stops it.")
        if not no_browser:
            # A browser of the terminal would not return until it is closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    base = load_scenario(source, sets, plugins, seed)
    serve(Launch(base, source, overrides(sets), plugins or ()), port, ready)
