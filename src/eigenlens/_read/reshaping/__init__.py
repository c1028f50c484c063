"""Readers that make a table of numbers out of one in another form: long, or with answers in words."""

from dataclasses import replace
from typing import Any

from eigenlens._read.tabular import Reader


def reshaped(reader: Reader, *, long: Any = None, answers: Any = None) -> Reader:
    """``reader`` with these arguments applied, unless it was opened with them."""
    done = reader.schema.conventions
    if answers is not None and "answers" not in done:
        from eigenlens._read.reshaping.answers import AnswerReader, answer_columns

        reader = AnswerReader(reader, answer_columns(reader, answers))
        reader.schema = replace(reader.schema, options={**reader.schema.options, "answers": answers})
    if long is not None and "long" not in done:
        from eigenlens._read.reshaping.long import widened

        reader = widened(reader, long)
    return reader
