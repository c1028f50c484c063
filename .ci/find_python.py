"""Print the path of the oldest or the newest supported Python on the PATH or under pyenv."""

import os
import re
import subprocess
import sys
from pathlib import Path

# A pyenv shim of an inactive version fails here, as does a Python that cannot make an environment.
PROBE = """
import ensurepip, ssl, sys, venv
assert sys.version_info >= (3, 11) and sys.version_info.releaselevel == "final"
assert sys.implementation.name == "cpython" and "t" not in sys.abiflags
print(*sys.version_info[:3])
"""


def candidates() -> list[Path]:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    folders = [*map(Path, os.get_exec_path()), *pyenv.glob("versions/*/bin")]
    found = (path for folder in folders for path in folder.glob("python3.*"))
    return [Path(sys.executable), *(path for path in found if re.fullmatch(r"python3\.\d\d", path.name))]


def version(python: Path) -> tuple[int, ...]:
    try:
        probe = subprocess.run([python, "-c", PROBE], capture_output=True, text=True, check=False)
    except OSError:
        return ()
    return tuple(map(int, probe.stdout.split()))


usable = {python: found[:2] for python in candidates() if (found := version(python))}
print({"oldest": min, "newest": max}[sys.argv[1]](usable, key=usable.__getitem__))
