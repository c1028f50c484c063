import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command_line import MODULE, refusal, succeed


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
    assert "would replace the input exams.csv" in refusal("analyze", "exams.csv", "--scores", name)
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
    assert "input model.json" in refusal("transform", "model.json", "exams.csv", "-o", "out.csv")


def test_a_figure_does_not_replace_an_input():
    Path("exams.csv").rename("scree.svg")
    assert "would replace" in refusal("analyze", "scree.svg", "--figures", ".")


@pytest.mark.parametrize(
    ("options", "part"),
    [
        (["--scores", "a.xlsx", "--tables", "./A.xlsx"], "--scores and --tables"),
        (["--scores", "a.csv", "--figures", "a.csv"], "--scores and --figures"),
        (["--scores", "a.txt"], ".parquet"),
        (["--save", "penguins.csv"], ".json"),
        (["--report", "a.pdf"], ".html"),
        (["--scores", "nowhere/a.csv"], "nowhere"),
        (["--figures", "exams.csv/figures"], "needs a folder"),
        (["--scores", ""], "empty"),
    ],
)
def test_outputs_are_checked_before_the_input_is_read(options, part):
    assert part in refusal("analyze", "absent.csv", *options)


def test_more_rows_than_a_sheet_holds_are_refused_before_any_file_is_written():
    np.save("long.npy", np.random.default_rng(0).normal(size=(1_048_576, 2)))
    assert ".parquet" in refusal("analyze", "long.npy", "--json", "--tables", "t.xlsx", "--save", "m.json")
    assert not Path("m.json").exists()


def test_an_old_output_survives_a_failure_on_the_last_line(folder):
    succeed("analyze", "-", "--save", "model.json", stdin="a,b\n1.5,2\n3,5\n4,4\n")
    Path("new.csv").write_text("a,b\n" + "1.5,2.25\n3,5\n" * 150_000 + "4,oops\n")
    Path("out.csv").write_text("old")
    before = set(folder.iterdir())
    assert "oops" in refusal("transform", "model.json", "new.csv", "-o", "out.csv")
    assert Path("out.csv").read_text() == "old"
    assert set(folder.iterdir()) == before
