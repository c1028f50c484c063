"""Data flows one way: a layer imports only from those before it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import eigenlens

SOURCE = Path(eigenlens.__file__).parent
LAYERS = [
    "_text", "_options", "_engine", "_read", "_write", "_rows", "_roles", "_prepare", "_fit", "_advice",
    "_stats", "_run", "_examples", "_views.drawn", "_views.summary", "plot", "_views", "sklearn", "_cli",
    "__main__",
]  # fmt: skip
MODULES = [
    path.relative_to(SOURCE) for path in sorted(SOURCE.rglob("*.py")) if path != SOURCE / "__init__.py"
]


def imports(module):
    for node in ast.walk(ast.parse((SOURCE / module).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def layer(parts):
    name = ".".join(parts[:2]) if ".".join(parts[:2]) in LAYERS else parts[0]
    return LAYERS.index(name)


@pytest.mark.slow
def test_no_layer_imports_a_later_one():
    backwards = [
        (str(module), ".".join(name))
        for module in MODULES
        for name in imports(module)
        if name[0] == "eigenlens" and name[1:] not in ([], ["__version__"])
        if layer(name[1:]) > layer(module.with_suffix("").parts)
    ]
    assert not backwards, "\n".join(map(" imports ".join, backwards))


def test_the_engine_knows_no_frames_or_files():
    used = {
        name[1] if name[0] == "eigenlens" else name[0]
        for module in MODULES
        if module.parts[0] == "_engine"
        for name in imports(module)
    }
    assert not used & {"pandas", "polars", "narwhals", "dask", "_read", "_options"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import eigenlens", "numpy pandas scipy"),
        ("import eigenlens; eigenlens.pca([[1, 2], [3, 5], [4, 4]])", "pandas scipy"),
        ("import eigenlens; eigenlens.pca([[1, 2], [3, 5], [4, 4]]).scores", ""),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(code, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not set(loaded.split()) & {*unwanted.split(), "matplotlib", "polars", "jinja2", "sklearn", "dask"}


def test_few_reads_of_private_members_are_excused():
    assert sum((SOURCE / module).read_text("utf-8").count("SLF001") for module in MODULES) <= 25
