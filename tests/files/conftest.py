import pytest

from eigenlens._files import delimited, input_file, text_file


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of a few kilobytes stream in many blocks, as a large one does."""
    monkeypatch.setattr(input_file, "SMALL", 1000)
    monkeypatch.setattr(delimited, "SMALL", 2000)
    monkeypatch.setattr(text_file, "_BLOCK", 1401)
    monkeypatch.setattr(text_file, "_LAST_BLOCK", 400)
