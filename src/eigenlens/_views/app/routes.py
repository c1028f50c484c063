"""The app's addresses. Each answers with the page, a file, or the lines of a job."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from plotly.offline import get_plotlyjs
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from eigenlens._text import LANGUAGES, say, speaking, templates
from eigenlens._text.errors import InputError
from eigenlens._views.app.changes import next_step
from eigenlens._views.app.handover import hand_over
from eigenlens._views.app.jobs import answers
from eigenlens._views.app.messages import Json, as_refusal
from eigenlens._views.app.screens import explorer_payload, screens, slow_findings
from eigenlens._views.app.table_view import Search
from eigenlens._views.app.workspace import EXAMPLES, LARGEST_UPLOAD, Workspace
from eigenlens._views.explorer.explorer import page_words, scripts_of
from eigenlens._views.pages.environment import environment

# plotly.js sets styles inline, and needs eval for WebGL.
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data: blob:; connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
# The sandbox gives a lesson an origin of its own, so its scripts cannot reach the app.
_LESSON_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data:; font-src data:; frame-ancestors 'self'"
)


def application(workspace: Workspace, first_language: str) -> Starlette:
    def language_of(request: Request) -> str:
        lang = request.query_params.get("lang")
        return lang if lang in LANGUAGES else first_language

    def job(path: str, work: Callable[[Json], Iterable[Json]]) -> Route:
        async def answer(request: Request) -> Response:
            try:
                asked = dict(await request.json())
            except (ValueError, TypeError):
                return Response(status_code=400)
            lines = answers(lambda: work(asked), language_of(request), workspace)
            return StreamingResponse(lines, media_type="application/x-ndjson")

        return Route(path, answer, methods=["POST"])

    def page(request: Request) -> Response:
        nonce, lang = secrets.token_urlsafe(), language_of(request)
        with speaking(lang):
            words = page_words() | templates("app.page")
            hint = say("app.formats", limit=LARGEST_UPLOAD / 1e9)
        settings = {"step": workspace.first_step, "largestUpload": LARGEST_UPLOAD}
        shown = {"words": words, "formats": hint, "examples": EXAMPLES, "settings": settings}
        html = environment("app", "explorer").get_template("app.html").render(shown, lang=lang, nonce=nonce)
        return HTMLResponse(html, headers={"content-security-policy": _PAGE_POLICY.format(nonce=nonce)})

    async def upload(request: Request) -> Response:
        size, name = request.headers.get("content-length", ""), request.query_params.get("name", "")
        if not size.isdecimal() or "transfer-encoding" in request.headers:
            return Response(status_code=411)
        with speaking(language_of(request), command_line=True):
            try:
                return JSONResponse({"upload": await workspace.receive(name, int(size), request.stream())})
            except InputError as refusal:
                return JSONResponse({"refusal": as_refusal(refusal)}, 413, {"connection": "close"})

    def result(request: Request) -> Response:
        path = workspace.results[request.path_params["key"]]
        if "inline" in request.query_params and path.suffix == ".html":
            return FileResponse(path, headers={"content-security-policy": _LESSON_POLICY})
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    def window(asked: Json) -> Iterator[Json]:
        view, spans = (
            workspace.study(asked["step"]).view,
            (range(*asked[side]) for side in ("rows", "columns")),
        )
        yield view.window(Search(**asked["search"]), *spans)

    routes = [
        Route("/", page),
        Route("/alive", lambda _: Response(status_code=204)),
        Route("/scripts/{name:path}", _script),
        Route("/uploads", upload, methods=["POST"]),
        Route("/results/{key}", result),
        job("/change", lambda asked: [{"step": workspace.steps.add(next_step(workspace, asked))}]),
        job("/view", lambda asked: screens(workspace.study(asked.get("step")))),
        job("/window", window),
        job("/checks", lambda asked: slow_findings(workspace.study(asked.get("step")))),
        job("/explorer", lambda asked: explorer_payload(workspace.study(asked.get("step")))),
        job("/file", lambda asked: hand_over(workspace, workspace.study(asked.get("step")), asked)),
    ]
    failures = {InputError: 404, ClientDisconnect: 400}
    handlers = {
        kind: lambda *_, status=status: Response(status_code=status) for kind, status in failures.items()
    }
    return Starlette(routes=routes, exception_handlers=handlers)


def _script(request: Request) -> Response:
    script = _scripts().get(request.path_params["name"])
    return Response(script, 200 if script else 404, media_type="text/javascript")


@cache
def _scripts() -> dict[str, bytes]:
    return {**scripts_of("app"), **scripts_of("explorer"), "plotly.js": get_plotlyjs().encode()}
