"""The page's parts put together in one HTML file, with no build step."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from eigenlens._text import language, templates
from eigenlens._views.explorer.packing import Packed


def assemble(text: Mapping[str, object], checks: Sequence[str], packed: Packed) -> str:
    """``text`` and ``checks`` are what the template shows, and ``packed`` what the scripts read."""
    words = templates("explorer.page")
    return _template().render(text=text, checks=checks, packed=packed, words=words, lang=language())


@cache
def _template() -> Template:
    from plotly.offline import get_plotlyjs

    environment = Environment(
        loader=PackageLoader("eigenlens._views.explorer"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template(
        "explorer.html", globals={"plotly": Markup(get_plotlyjs()), "modules": _modules()}
    )


def _modules() -> dict[str, str]:
    """An import map, by which the modules find each other inside the page."""
    scripts = sorted(
        files("eigenlens._views.explorer").joinpath("scripts").iterdir(), key=lambda each: each.name
    )
    return {
        f"explorer/{script.name}": "data:text/javascript;base64," + b64encode(script.read_bytes()).decode()
        for script in scripts
        if script.name.endswith(".js")
    }
