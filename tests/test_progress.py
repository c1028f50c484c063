import sys
import threading

import pytest
from oracles import correlated

from eigenlens import pca
from eigenlens._text import progress as _progress


@pytest.mark.parametrize(
    ("progress", "watched", "shown"),
    [(True, False, True), (None, False, False), (False, True, False), (None, True, False)],
)
def test_quick_work_shows_a_bar_only_when_forced(capsys, monkeypatch, progress, watched, shown):
    monkeypatch.setattr(_progress, "_watched", lambda: watched)
    monkeypatch.setattr(_progress, "_PATIENCE_SECONDS", 3600)
    pca(correlated(50, 3), progress=progress)
    printed = capsys.readouterr()
    assert (printed.out, bool(printed.err)) == ("", shown)


def test_the_bar_shows_the_innermost_step_and_leaves_no_thread(capsys):
    before = threading.active_count()
    with _progress.showing_progress(True), _progress.task("outer"), _progress.task("inner", 4) as advance:
        advance(1)
        _progress._bar.get().__exit__()  # the last thing drawn stays on a stream that is no terminal
    printed = capsys.readouterr().err
    assert "inner" in printed
    assert "25%" in printed
    assert threading.active_count() == before


@pytest.mark.parametrize("installed", [False, True])
def test_a_notebook_gets_a_bar_only_if_it_has_widgets(installed, monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    monkeypatch.delitem(sys.modules, "ipywidgets", raising=False)
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    if installed:
        (tmp_path / "ipywidgets.py").touch()
    assert _progress._watched() == installed
