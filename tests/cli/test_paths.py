import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command_line import MODULE, refusal, refusal_code, succeed

import eigenlens


def link(name, target):
    try:
        Path(name).symlink_to(target)
    except OSError:
        pytest.skip("this user may not make symbolic links")


@pytest.mark.parametrize("name", ["exams.csv", "./sub/../exams.csv", "soft.csv", "hard.csv"])
def test_an_input_is_never_replaced_under_any_name(name):
    Path("sub").mkdir()
    link("soft.csv", "exams.csv")
    os.link("exams.csv", "hard.csv")
    before = Path("exams.csv").read_bytes()
    assert refusal_code("analyze", "exams.csv", "--scores", name) == "write.is_input"
    assert Path(name).read_bytes() == before


@pytest.mark.slow
def test_a_file_redirected_to_standard_input_is_an_input():
    with Path("exams.csv").open("rb") as source:
        done = subprocess.run([*MODULE, "analyze", "-", "--scores", "exams.csv"], stdin=source, check=False)
    assert done.returncode == 1
    assert "国語" in Path("exams.csv").read_text("utf-8")


def test_the_model_is_an_input_of_transform():
    succeed("analyze", "exams.csv", "--save", "model.json")
    link("out.csv", "model.json")
    assert refusal_code("transform", "model.json", "exams.csv", "-o", "out.csv") == "write.is_input"


def test_a_figure_does_not_replace_an_input():
    Path("exams.csv").rename("scree.svg")
    assert refusal_code("analyze", "scree.svg", "--figures", ".") == "write.is_input"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--scores", "a.xlsx", "--tables", "./A.xlsx"], "cli.same_output"),
        (["--scores", "a.csv", "--figures", "a.csv"], "cli.same_output"),
        (["--scores", "a.txt"], "write.bad_suffix"),
        (["--save", "penguins.csv"], "write.bad_suffix"),
        (["--report", "a.pdf"], "write.bad_suffix"),
        (["--scores", "nowhere/a.csv"], "write.no_folder"),
        (["--figures", "exams.csv/figures"], "cli.not_a_folder"),
        (["--scores", ""], "cli.empty_path"),
    ],
)
def test_outputs_are_checked_before_the_input_is_read(options, code):
    assert refusal_code("analyze", "absent.csv", *options) == code


@pytest.mark.parametrize(
    "output",
    [
        ["--scores", "parts/p0.parquet"],
        ["--report", "parts/r.html"],
        ["--figures", "parts/deep/figures"],
        ["--scores", "elsewhere.parquet"],
    ],
)
def test_a_folder_that_is_read_as_a_table_is_left_alone(output):
    Path("parts").mkdir()
    for name in "parts/p0.parquet", "elsewhere.parquet":
        eigenlens.example("exams").to_parquet(name)
    link("parts/p1.parquet", "../elsewhere.parquet")
    assert refusal_code("analyze", "parts", *output) == "write.in_input_folder"


def test_the_library_guards_its_data_and_metadata_from_any_folder(folder, monkeypatch):
    Path("exams.csv").rename("data")
    Path("about").write_text(eigenlens.example("exams")[[]].assign(side="east").to_csv(), "utf-8")
    result = eigenlens.pca("data", 2, metadata="about")
    monkeypatch.chdir(folder.parent)
    writers = [result.save, result.model.save, eigenlens.rotate(result).save, eigenlens.explain(result).save]
    for write in [*writers, lambda path: eigenlens.write_report(result, path)]:
        for name in "data", "about":
            with pytest.raises(eigenlens.InputError) as error:
                write(folder / name)
            assert error.value.args[0].key == "write.is_input"


def test_a_model_is_not_saved_under_another_format_s_suffix():
    result = eigenlens.pca("exams.csv")
    for name in "m.onnx", "m.PKL", "m.png", "m.xlsx":
        with pytest.raises(eigenlens.InputError) as error:
            result.save(name)
        assert error.value.args[0].key == "write.bad_suffix"
    for name in "model", "model.v2":
        result.save(name)
        assert eigenlens.load(name).eigenvalues.equals(result.eigenvalues)


def test_more_rows_than_a_sheet_holds_are_refused_before_any_file_is_written():
    np.save("long.npy", np.random.default_rng(0).normal(size=(1_048_576, 2)))
    outputs = "--json", "--tables", "t.xlsx", "--save", "m.json"
    assert refusal_code("analyze", "long.npy", *outputs) == "write.sheet_full"
    assert not Path("m.json").exists()


def test_an_old_output_survives_a_failure_on_the_last_line(folder):
    succeed("analyze", "-", "--save", "model.json", stdin="a,b\n1.5,2\n3,5\n4,4\n")
    Path("new.csv").write_text("a,b\n" + "1.5,2.25\n3,5\n" * 150_000 + "4,oops\n")
    Path("out.csv").write_text("old")
    before = set(folder.iterdir())
    assert refusal("transform", "model.json", "new.csv", "-o", "out.csv").says(
        "files.not_a_number", value="oops"
    )
    assert Path("out.csv").read_text() == "old"
    assert set(folder.iterdir()) == before
