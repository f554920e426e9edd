"""Keeps other sites that are open in the user's browser from reading the live page."""

from starlette.datastructures import Headers
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send


def own_page_only(app: ASGIApp, host: str) -> ASGIApp:
    """A site could point its own name at our address, or open a WebSocket, which any site may."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if headers.get("origin") != f"http://{headers['host']}":
                return await send({"type": "websocket.close"})
        return await app(scope, receive, send)

    return TrustedHostMiddleware(guarded, [host, "localhost"])
