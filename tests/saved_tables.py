"""Tables saved in the many ways that people save them, and what a reader makes of them."""

import gzip
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pytest

from eigenlens import InputError, read_table
from eigenlens._roles.decide import with_labels_found

FULL_WIDTH = str.maketrans("0123456789.,-", "０１２３４５６７８９．，－")
SWAPPED = str.maketrans(",.", ".,")


def save(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@dataclass
class Found:
    names: list
    values: np.ndarray
    labels: list | None


def analysed(table):
    """The variables that an analysis takes by default, and the row labels."""
    reader = with_labels_found(table._reader)
    schema = reader.schema
    numbers = [c for c, kind in enumerate(schema.types) if kind is not None and c not in schema.set_aside]
    batches = list(reader.batches(numbers, [] if schema.label is None else [schema.label]))
    labels = None if schema.label is None else [cell for batch in batches for cell in batch.texts[0]]
    return Found([schema.names[c] for c in numbers], np.concatenate([b.numbers for b in batches]), labels)


def read(folder, content, **options):
    return analysed(read_table(save(folder, content), **options))


def refusal(job, *arguments, **options):
    """The message with which ``job`` is refused. It has a ``key``, ``values`` and here ``remedies``."""
    with pytest.raises(InputError) as caught:
        job(*arguments, **options)
    message = caught.value.args[0]
    message.remedies = [dict(each.changes) for each in caught.value.remedies]
    return message


@contextmanager
def refused(code, **values):
    """The block is refused with this message of the "files" catalogue, which holds these values."""
    with pytest.raises(InputError) as caught:
        yield
    found = values_in(message := caught.value.args[0])
    assert (message.key, {name: found.get(name) for name in values}) == (f"files.{code}", values)


def values_in(message):
    """A message's values, with those of the messages inside it."""
    inner = [values_in(value) for value in message.values.values() if hasattr(value, "key")]
    return {name: value for values in [*inner, message.values] for name, value in values.items()}


def facts(table):
    """What the note on how a file was read says, by code."""
    return {
        fact.key.removeprefix("files.read."): fact.values for fact in table.notes[0].message.values["facts"]
    }


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def random_table(rng, n_rows):
    """A table and the bytes of a file that holds it, in a layout drawn at random."""
    japanese = rng.random() < 0.5
    width = int(rng.integers(2, 7))
    values = (rng.normal(1, 1, (n_rows, width)) * 10.0 ** rng.integers(0, 5, width)).round(2)
    words = (
        ["身長", "体重", "握力", "所得", "面積", "気温"]
        if japanese
        else ["mass", "span", "depth", "rent", "age", "pH"]
    )
    names = pick(rng, words, words, [f"Q{k}" for k in range(1, 7)], [str(2015 + k) for k in range(6)])[:width]
    stem = "山田はな子" if japanese else "Smith"
    separator = pick(rng, ",", ",", ";", "\t", "|", "   ")
    tails = [""] if separator == "   " else ["", "", ", Jr", ' "x"']
    labels = [f"{stem}{row}{pick(rng, *tails)}" for row in range(n_rows)] if rng.random() < 0.7 else None
    gaps = rng.random(values.shape) < pick(rng, 0, 0, 0.1)
    gaps[:, 0] = gaps[1] = False
    values[gaps] = np.nan
    rows = _cells(rng, values, separator, japanese, has_words=bool(labels))
    has_header = rng.random() < 0.85
    head = _head(rng, names, japanese, labels is not None, separator) if has_header else []
    if labels:
        rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
    content = _encoded(rng, _lines(rng, head, rows, separator, japanese, bool(labels)), japanese)
    made_up = [f"x{k + 1 + bool(labels)}" for k in range(width)]
    return Found(names if has_header else made_up, values, labels), content


def _cells(rng, values, separator, japanese, has_words):
    mark = pick(rng, "NA", "-", "***", "#N/A", *([] if separator == "   " else [""]))
    grouped, comma = rng.random() < 0.3, not japanese and rng.random() < 0.4
    minus = pick(rng, "-", "▲", "△", "−") if japanese else "-"
    dress = pick(rng, "{}", "{}", "{}", "{}%", "{}円" if japanese else "${}")
    wide = japanese and rng.random() < 0.2 and has_words

    def cell(value):
        if np.isnan(value):
            return mark
        text = f"{value:,.2f}" if grouped else f"{value:.2f}"
        text = dress.format(text.translate(SWAPPED) if comma else text).replace("-", minus)
        return text.translate(FULL_WIDTH) if wide else text

    return [[cell(value) for value in row] for row in values]


def _head(rng, names, japanese, labelled, separator):
    corner = [["氏名" if japanese else "name"]] if labelled else [[]]
    head = [corner[0] + names]
    if separator == "   ":
        return head
    blank = [""] * labelled
    if not names[0].isdigit() and rng.random() < 0.3:
        head.append(blank + [pick(rng, "kg", "cm", "%", "(m)") for _ in names])
    if names[0].isalpha() and rng.random() < 0.2:
        head.insert(0, blank + [f"A{110 + k}" for k in range(len(names))])
    return head


def _lines(rng, head, rows, separator, japanese, labelled):
    always = rng.random() < 0.2
    margin = separator != "   " and rng.random() < 0.2

    def line(cells):
        quoted = (
            '"{}"'.format(c.replace('"', '""')) if always or separator in c or '"' in c else c for c in cells
        )
        return separator.join(["", *quoted, ""] if margin else quoted)

    def remark(text):
        is_padded = separator != "   " and rng.random() < 0.5
        return line([text] + [""] * (len(rows[0]) - 1)) if is_padded else text

    lines = [line(row) for row in [*head, *rows]]
    for _ in range(pick(rng, 0, 0, 2)):
        place, empty = rng.integers(len(head), len(lines)), remark("")
        lines.insert(place, empty if labelled else "")  # without labels, bare separators are a row of gaps
    if head and rng.random() < 0.4:
        title = ["第3表 体力測定の結果", "令和6年度"] if japanese else ["Results of the survey", "Version: 2"]
        lines = [*map(remark, title), *[""] * (separator == "   " or rng.random() < 0.5), *lines]
    if rng.random() < 0.4:
        notes = (
            ["注) 速報値です。", "資料：統計課"] if japanese else ["Note: provisional", "Source: own survey"]
        )
        lines += [*[""] * (rng.random() < 0.5), *map(remark, notes)]
    return lines


def _encoded(rng, lines, japanese):
    end = pick(rng, "\n", "\r\n", "\r")
    text = end.join(lines) + pick(rng, end, "")
    content = text.encode(pick(rng, "utf-8", "utf-8-sig", "utf-16", "cp932" if japanese else "cp1252"))
    return gzip.compress(content, 1) if rng.random() < 0.1 else content
