"""``transpose=True``: a file with a variable per line, turned so that each line holds a case."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from eigenlens._engine import memory
from eigenlens._read.layout.identifiers import is_axis, is_id_name
from eigenlens._read.layout.layout import NoTableError, find_layout, usual_width
from eigenlens._read.layout.remarks import opens_remark
from eigenlens._read.layout.stacked import next_tables
from eigenlens._read.read_options import ReadOptions
from eigenlens._read.text.cell_rows import CellRows, Mask, WholeTable
from eigenlens._read.text.number_parsing import NUMBER, WORD, classify, classify_row
from eigenlens._text import say
from eigenlens._text.errors import InputError

_LINES_JUDGED = 200
_COLUMNS_JUDGED = 20
_CASES = re.compile(
    r"(?i)^(?:(?:sample|case|subject|patient|participant|student|specimen|site|station)s?"
    r"(?:[ _.-]?(?:id|no\.?|name))?|year|date|time)$|サンプル|検体|試料|被験者|氏名|生徒|地点|^年度?$|日付"
)
_VARIABLES = re.compile(
    r"(?i)wave|wellen|λ|lambda|shift|^nm$|cm\^?-1|1/cm|^m/?z$|gene|probe|entrez|^otu|波[長数]|遺伝子"
)
_ABOUT_VARIABLES = re.compile(
    r"(?i)chr(?:om(?:osome)?)?|start|end|strand|(?:gene[ _]?)?length|entrez(?:[ _]?gene)?(?:[ _]?id)?"
    r"|(?:row )?(?:rt|retention[ _]time|m/?z)(?: ?[(\[]min[)\]])?"
)


def turned(table: WholeTable, options: ReadOptions) -> tuple[WholeTable, ReadOptions]:
    """The cells without titles and footnotes, turned, and the options under which to find their layout."""
    rows, header = table.rows.filled(), options.header
    # ``header`` counts columns. If that column holds numbers, it means the line where the table starts.
    if header and header > 1 and not _holds_words(rows[rows.lines >= header], header - 1):
        rows, header = rows[rows.lines >= header], None
    for lower in next_tables(rows)[:1]:
        if not options.header:
            upper = _without_remarks(rows[rows.lines < lower.start], options, table.where)
            raise lower.refusal(table.where, int(upper.lines[0]))
        rows = rows[rows.lines < lower.start]
    rows = _without_remarks(rows, options, table.where)
    width = int(rows.counts.max())
    short = np.flatnonzero(rows.counts < width)  # R's header, which has no cell above the row names
    index = rows.starts + np.arange(width)[:, None]
    index[:, short] -= 1
    cells = rows.cells.gather(index.clip(0).ravel())
    cells = cells.scatter(short, "") if len(short) else cells
    columns = CellRows.rectangle(cells, len(rows))
    first = columns.filled()
    corner, *labels = first.row(0)[:_LINES_JUDGED]
    kinds, values = classify_row(labels)
    values = values[kinds == NUMBER]
    has_corner = not corner or classify_row([corner])[0][0] == WORD
    # Numbers can name the variables or the cases only where the corner cell says that they do.
    is_key = not corner or heads_variables(corner)
    if header is None and has_corner and 2 * len(values) > len(labels) and (is_key or is_axis(values)):
        header = int(first.lines[0])
    labelled = has_corner and (is_key or _has_header(rows, options, table.where))
    if labelled and not _CASES.search(corner):
        # The corner cell heads the variables' names, as gene_id does, unless it is a word for the cases.
        columns = replace(columns, cells=cells.clone().scatter(int(first.starts[0]), ""))
    facts = (*table.facts, say("files.read.transposed"))
    is_annotation = _annotations(columns) & (columns.lines != header)
    if labelled and is_annotation.any():
        facts += (say("files.read.annotations", names=columns[is_annotation].columns([0]).to_list()),)
        columns = columns[~is_annotation]
    result = replace(table, rows=columns, facts=facts, turned_from=rows.lines, labelled=labelled)
    return result, replace(options, header=header)


def _holds_words(rows: CellRows, position: int) -> bool:
    kinds = classify(rows[:_LINES_JUDGED].columns([position]))[0]
    return bool((kinds == WORD).sum() > (kinds == NUMBER).sum())


def _has_header(rows: CellRows, options: ReadOptions, where: str) -> bool:
    try:
        layout = find_layout(rows[:_LINES_JUDGED], replace(options, header=None), where, complete=False)
    except InputError:
        return False
    return layout.header_line == int(rows.lines[0])


def _annotations(columns: CellRows) -> Mask:
    """The file's columns that describe its variables, and come too late to be taken for their names."""
    is_annotation = np.zeros(len(columns), bool)
    for k in {*range(min(len(columns), _COLUMNS_JUDGED)), *range(len(columns))[-_COLUMNS_JUDGED:]} - {0}:
        name, *cells = columns.row(k)[:_LINES_JUDGED]
        kinds = classify_row(cells)[0]
        is_text = (kinds == WORD).any() and not (kinds == NUMBER).any()
        is_annotation[k] = bool(_ABOUT_VARIABLES.fullmatch(name)) or (is_text and k > 1)
    return is_annotation


def _without_remarks(rows: CellRows, options: ReadOptions, where: str) -> CellRows:
    width = usual_width(rows, options, where)
    n_filled = rows.n_filled()

    def is_remark(row: int) -> bool:
        cells = rows.row(row)
        if 2 * n_filled[row] > max(width, 3) and abs(len(cells) - width) <= 1:
            return False
        has_values = NUMBER in classify(pl.Series(cells), options.na_values)[0]
        return not has_values or opens_remark(cells[0]) or (len(cells) != width and row < len(rows) / 2)

    start = next((row for row in range(len(rows)) if not is_remark(row)), None)
    if start is None:
        raise NoTableError(say("files.no_table", where=where))
    end = next(row for row in reversed(range(len(rows))) if not is_remark(row)) + 1
    # In GEO's files the settings are as wide as the table, and a line of one cell marks where that begins.
    first = next((row for row in range(start, end) if NUMBER in classify_row(rows.row(row)[1:])[0]), start)
    start = max([start, *(row + 1 for row in range(start, first - 1) if rows.counts[row] == 1 < width - 1)])
    rows = rows[start:end]
    faulty = (rows.counts != width) | rows.open_quote
    faulty[0] &= rows.counts[0] != width - 1 or rows.open_quote[0]
    if faulty.any():
        raise rows.misfit(int(faulty.argmax()), width, where)
    return rows


def heads_variables(corner: str) -> bool:
    """Whether this name, such as gene_id or nm, says that the numbers under it name the variables."""
    return is_id_name(corner) or bool(_VARIABLES.search(corner))


def require_memory(floats: float, file: str) -> None:
    memory.require(floats, say("files.turning", file=file), say("files.turn_it_first"))
