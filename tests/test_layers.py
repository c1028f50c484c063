"""Data flows one way: a layer imports only from those before it."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import eigenlens

SOURCE = Path(eigenlens.__file__).parent
LAYERS = [
    "_errors", "_notes", "_text", "_arguments", "_progress", "_tabular", "_engine", "_preparation",
    "_labelled", "_files", "_sources", "_screening", "_estimates", "_fit", "_choices",
    "_model_file", "_model",
    "_analysis", "_geometry", "_stats", "_pca", "_from_matrix", "_merge", "_examples", "_summary", "plot",
    "_pages", "_lesson", "_report", "_explorer", "sklearn", "_cli", "__main__",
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


@pytest.mark.slow
def test_no_layer_imports_a_later_one():
    backwards = [
        (str(module), ".".join(name))
        for module in MODULES
        for name in imports(module)
        if name[0] == "eigenlens" and name[1:] not in ([], ["__version__"])
        if LAYERS.index(name[1]) > LAYERS.index(module.parts[0].removesuffix(".py"))
    ]
    assert backwards == []


def test_the_engine_knows_no_frames_or_files():
    used = {
        name[1] if name[0] == "eigenlens" else name[0]
        for module in MODULES
        if module.parts[0] == "_engine"
        for name in imports(module)
    }
    assert not used & {"pandas", "polars", "narwhals", "dask", "_tabular", "_notes"}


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


def test_no_two_modules_or_classes_share_a_name():
    modules = [module.stem.lstrip("_") for module in MODULES if not module.stem.startswith("__")]
    classes = re.findall(r"^class (\w+)", "".join((SOURCE / m).read_text("utf-8") for m in MODULES), re.M)
    assert [name for names in (modules, classes) for name, n in Counter(names).items() if n > 1] == []


def test_few_reads_of_private_members_are_excused():
    assert sum((SOURCE / module).read_text("utf-8").count("SLF001") for module in MODULES) <= 25
