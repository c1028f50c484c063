"""Print what users install, extras included, pinned to the lower bounds in pyproject.toml."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in [*project["dependencies"], *extras["sklearn"], *extras["dask"], *extras["anndata"]]:
    name, bound = requirement.split(">=")
    print(f"{name}=={bound}")
