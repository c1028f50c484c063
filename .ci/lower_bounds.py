"""Print what users install, extras included, pinned to the lower bounds in pyproject.toml."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
for_users = [each for name in extras.keys() - {"test", "dev", "bench"} for each in extras[name]]
for requirement in [*project["dependencies"], *sorted(for_users)]:
    name, bound = requirement.split(">=")
    print(f"{name}=={bound}")
