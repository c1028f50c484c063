import pytest

import eigenlens


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, which holds the two examples."""
    monkeypatch.chdir(tmp_path)
    eigenlens.example("exams").to_csv("exams.csv")
    eigenlens.example("penguins").drop(columns="year").to_csv("penguins.csv", index=False)
    return tmp_path
