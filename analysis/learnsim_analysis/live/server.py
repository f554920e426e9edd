"""Serves the live page on 127.0.0.1."""

import os
import socket
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from learnsim.errors import InputError
from learnsim_analysis.live.controls import Launch

HOST = "127.0.0.1"


def serve(launch: Launch, port: int, ready: Callable[[str], object]) -> None:
    """Until Ctrl-C ends the process. `ready` gets the address."""
    if not all(map(find_spec, ("solara", "solara_assets"))):
        raise InputError('The live page needs Solara. Install it with: pip install "learnsim[view]"')
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None
    # Solara reads these as it is imported. Left alone, it would report usage and fetch from a CDN.
    os.environ.update(
        SOLARA_APP="learnsim_analysis.live.page",
        SOLARA_MODE="production",
        SOLARA_TELEMETRY_MIXPANEL_ENABLE="false",
        SOLARA_ASSETS_PROXY="true",
        SOLARA_ASSETS_CDN="offline:/",
        SOLARA_THEME_SHOW_BANNER="false",
        SOLARA_THEME_LOADER="plain",
        SOLARA_KERNEL_CULL_TIMEOUT="10m",
    )
    import uvicorn
    from solara.server.starlette import app

    from learnsim_analysis.live.guard import own_page_only
    from learnsim_analysis.live.page import Shown

    Shown.launch = launch
    warnings.filterwarnings("ignore", "Cookies with samesite")  # advice for pages inside another site's
    server: Any = uvicorn.Server(
        uvicorn.Config(own_page_only(app, HOST), log_level="warning", loop="asyncio")
    )
    # The page has nothing to save, and Solara's own shutdown hangs if a step is under way.
    server.handle_exit = lambda *_: os._exit(0)
    ready(f"http://{HOST}:{listener.getsockname()[1]}/")
    server.run([listener])
