"""What is public stays for good. A line here may be added to, but never changed or removed."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

import eigenlens
from eigenlens._cli.parser import application

SIGNATURES = """
pca(data, n_components=None, *, variance=None, scale=False, columns=None, exclude=None, labels=None, \
supplementary=None, exclude_rows=None, supplementary_rows=None, weights=None, missing='auto', \
solver='auto', progress=None, per=None, log=None, log1p=None, column_weights=None, \
names=None, metadata=None, categorical=None, weight_kind=None, robust=False, as_is=False, include=None, \
include_rows=None, prepare=None, long=None, answers=None, layer=None, polychoric=False, mixed=False)
pca_from_matrix(matrix, n_components=None, *, n_rows=None, variance=None, scale=False, mean=None, std=None)
merge(*parts, n_components=None, exclude_rows=None)
read_table(path, *, sheet=None, encoding=None, separator=None, decimal=None, header=None, na_values=None, \
transpose=False, below_limit=None, layer=None, long=None, answers=None)
load(path)
example(name)
verify(result, data=None)
attention(result, steps=1)
choose_components(result, *, seed=0)
bootstrap(result, resamples=1000, *, level=0.95, seed=0)
outliers(result_or_model, data=None, *, level=0.99)
rotate(result, method='varimax', *, normalize=True)
adequacy(result)
align(result, reference)
describe(result, by=None, *, level=0.95)
compare(a, b)
cluster(result, n_clusters=None, *, seed=0)
convert(result, tool)
explain(result, *, row=None, variable=None, component=1, lang=None)
explore(result, *, color=None, keep=None, lang=None)
write_report(result, path, *, lang=None, title=None, color=None)
Note(code, level, message, subjects=(), remedies=())
Model.transform(self, data, *, whiten=False, dtype=None, missing='blank')
Model.first(self, k)
Model.affine(self, whiten=False)
Analysis.annotate(self, adata)
Model.inverse_transform(self, scores)
Model.save(self, path, *, mergeable=False)
Analysis.to_data_space(self, v)
Analysis.to_feature_space(self, w)
Analysis.flip(self, *components)
Table.to_pandas(self)
plot.scree(result, *, ax=None, lang=None)
plot.scores(result, *, components=(1, 2), color=None, ellipse='data', ax=None, lang=None)
plot.loadings(result, *, components=None, ax=None, lang=None)
plot.circle(result, *, components=(1, 2), ax=None, lang=None)
plot.biplot(result, *, components=(1, 2), color=None, ellipse='data', ax=None, lang=None)
plot.profile(result, *, components=None, of='eigenvectors', ax=None, lang=None)
plot.images(result, shape=None, *, components=None, of='eigenvectors', lang=None)
plot.series(result, *, components=None, ax=None, lang=None)
plot.control(result_or_model, data=None, *, level=0.99, lang=None)
plot.dendrogram(clusters, *, ax=None, lang=None)
plot.outliers(result, *, level=0.99, ax=None, lang=None)
plot.projection(result, *, row=None, variable=None, component=1, ax=None, lang=None)
plot.attention(result, *, steps=3, ax=None, lang=None)
plot.spaces(result, *, variable=None, component=1, lang=None)
sklearn.PCA(n_components=None, *, scale=False, copy=True, whiten=False, svd_solver='auto', tol=0.0, \
iterated_power='auto', n_oversamples=10, power_iteration_normalizer='auto', random_state=None)
""".strip().splitlines()

MODEL = """variables mean std eigenvalues eigenvectors loadings variance_table communalities first transform
    inverse_transform save affine squared_loadings"""
MEMBERS = {
    "model": MODEL,
    "analysis": f"""{MODEL} variance_table cross_covariance composition communalities covariance scores
        row_contributions row_cos2 supplementary_loadings category_means n_rows total_variance solver notes
        model to_data_space to_feature_space flip annotate""",
    "attention": "weights output gains shares",
    "choose_components": "counts recommended reason",
    "bootstrap": "eigenvalues loadings_lower loadings_upper stable",
    "outliers": "table t2_limit q_limit t2_contributions q_contributions",
    "rotate": "loadings structure correlations scores variance table transform scales save"
    " supplementary_loadings flip",
    "describe": "tests categories",
    "cluster": "n_clusters reason labels sizes centres typical profile predict",
    "compare": "congruence angles mean_shift",
    "adequacy": "kmo msa chi2 df p_value",
    "convert": "eigenvalues loadings scores",
    "explain": "save",
    "explore": "save",
}

DISPLAY = "--lang --progress --no-progress"
READING = "--sheet --encoding --separator --decimal --header --na-values --transpose"
READING += " --long --answers --below-limit --layer"
FITTING = """-k --n-components --variance --scale --missing --solver --columns --exclude --labels
    --supplementary --exclude-rows --supplementary-rows --weights
    --weight-kind --robust --names --metadata --categorical
    --matrix --n-rows --per --log --log1p --pareto --column-weights
    --as-is --include --include-rows --prepare --mixed --polychoric"""
RESULTS = "--json --tables --save --report --explore --figures --components --rotate --no-normalize --flip"
FLAGS = {
    "analyze": f"{DISPLAY} {READING} {FITTING} {RESULTS} --scores --keep --color --mergeable --clusters"
    " --unset",
    "merge": f"{DISPLAY} {READING} {RESULTS} -k --n-components --exclude-rows --unset",
    "transform": f"{DISPLAY} {READING} -o --output --labels --exclude-rows --outliers --figures"
    " --metadata --keep --whiten --missing --level --dtype --unset",
    "explain": f"{DISPLAY} {READING} {FITTING} --row --variable --component -o --output --unset",
    "demo": DISPLAY,
    "open": "--port --no-browser --lang",
}
JSON_KEYS = """n_rows variables components matrix solver total_variance eigenvalues share cumulative_share
    eigenvectors loadings notes eigenlens estimate recipe"""


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_names():
    names = {line.split("(")[0] for line in SIGNATURES}
    top = {name.split(".")[0] for name in names} - {"plot", "sklearn"}
    assert set(eigenlens.__all__) == top | {"InputError", "AnalysisWarning"}
    for module in "plot", "sklearn":
        assert {f"{module}.{name}" for name in public(getattr(eigenlens, module))} == {
            n for n in names if n.startswith(module)
        }
    entries = {path.stem for path in Path(eigenlens.__file__).parent.iterdir()}
    assert {name for name in entries if not name.startswith(("_", "."))} == {"plot", "sklearn", "py"}
    assert public(eigenlens.Table) == {"columns", "notes", "to_pandas"}
    assert issubclass(eigenlens.InputError, ValueError)


@pytest.mark.parametrize("line", SIGNATURES, ids=lambda line: line.split("(")[0])
def test_the_signatures(line):
    name, function = line.split("(")[0], eigenlens
    for step in name.split("."):
        function = getattr(function, step)
    parameters = [
        each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()
    ]
    assert f"{name}{inspect.Signature(parameters)}" == line


@pytest.mark.parametrize("kind", MEMBERS)
def test_the_members_and_their_place_in_the_reference(kind):
    result = eigenlens.pca(eigenlens.example("exams"), 2)
    arguments = {"convert": ["prcomp"], "describe": [[0, 1] * 15], "compare": [result]}.get(kind, [])
    thing = {"model": result.model, "analysis": result}.get(kind) or getattr(eigenlens, kind)(
        result, *arguments
    )
    assert public(thing) == set(MEMBERS[kind].split())
    reference = (Path(__file__).parent.parent / "docs" / "reference.md").read_text("utf-8")
    assert [name for name in public(thing) if f"`{name}" not in reference] == []


def test_the_flags():
    def flags(command):
        return {flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")}

    group = application()
    assert flags(group) == {"--version", "--show-completion", "--lang"}
    assert {name: flags(command) for name, command in group.commands.items()} == {
        name: set(text.split()) for name, text in FLAGS.items()
    }


@pytest.mark.slow
@pytest.mark.parametrize("rotated", [False, True])
def test_the_json_keys(rotated):
    command = [sys.executable, "-m", "eigenlens", "analyze", "-", "--json", *["--rotate=promax"] * rotated]
    found = json.loads(subprocess.check_output(command, input=eigenlens.example("exams").to_csv().encode()))
    if rotated:
        assert list(found.pop("rotation")) == [
            "method",
            "components",
            "loadings",
            "structure",
            "correlations",
            "variance",
        ]
    assert set(found) == set(JSON_KEYS.split())
    assert set(found["notes"][0]) == {"code", "level", "message", "subjects", "remedies"}
