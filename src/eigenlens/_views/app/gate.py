"""Who gets in: only the page that knows the secret, under the app's own address."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_USUAL_HEADERS = {
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Gate:
    """The secret is the first part of every path. A cookie would go to every other port of this computer too.

    The ``Host`` check stops a site that has pointed its own name at the loopback address.
    """

    app: ASGIApp
    host: str
    secret: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _USUAL_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app if self._admits(scope) else PlainTextResponse("Forbidden", 403)
        await app({**scope, "root_path": f"/{self.secret}"}, receive, with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers, host = Headers(scope=scope), self.host.removesuffix(":80")
        offered = scope["path"].removeprefix("/").partition("/")[0]
        return (
            headers.getlist("host") == [host]
            and headers.getlist("origin") in ([], [f"http://{host}"])
            and secrets.compare_digest(offered.encode(errors="replace"), self.secret.encode())
        )
