"""The one way in which the pages' templates are read. Whatever fills them is escaped."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


@cache
def environment(*views: str) -> Environment:
    """It finds a template in the ``templates`` folders of these views, such as ``"app", "explorer"``."""
    return Environment(
        loader=ChoiceLoader([PackageLoader(f"eigenlens._views.{view}") for view in views]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
