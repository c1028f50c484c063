"""The zipped XML of a workbook, checked and mended where the reader would fail or give a wrong number."""

import io
import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

from eigenlens._read.input_file import SMALL, InputFile
from eigenlens._text import say
from eigenlens._text.errors import InputError

_LARGEST_UNPACKED = 2 * 10**9
# The reader holds every cell of the rectangle in use, the empty ones too.
_MOST_CELLS = 200_000_000
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,7})"[^<>]*(?<!/)>\s*<(?!/)')
# The reader knows only Excel's older errors, such as #N/A, and not #SPILL! or #CALC!.
_EXCEL_ERROR = re.compile(rb"""( t=["']e["'][^<>]*>(?:<[^<>]*f\b[^<>]*>[^<>]*|\s)*<(?:\w+:)?v>)#[^<>]*""")
# OpenDocument stores 0 as the value of a formula that failed, and the error only as the text to show.
_OPEN_DOCUMENT_ERROR = re.compile(
    rb'<table:table-cell (?:[^<>]*:value-type="error"[^<>]*|[^<>]*table:formula=[^<>]*'
    rb"(?=>\s*<text:p>(?:#[^#<]|Err:\d)))>"
)


def mended(file: InputFile) -> tuple[bytes, dict[str, str]]:
    """The workbook's content, and for each sheet too large to hold the cell that it reaches to."""
    content, changed, far_cells = file.start(file.size), {}, {}
    if not content.startswith(b"PK"):
        return content, {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if size > _LARGEST_UNPACKED:
            raise InputError(say("files.large_workbook", file=file.name, size=size / 1e9))
        # Reading a part to its end checks its CRC, which the reader of the cells does not.
        for name in archive.namelist():
            if name == "content.xml" or name.startswith("xl/worksheets/"):
                xml = archive.read(name)
                if (better := _with_known_errors(xml)) != xml:
                    changed[name] = better
                if cell := _far_cell(xml):
                    far_cells[_sheet_name(archive, name)] = cell
            else:
                with archive.open(name) as part:
                    while part.read(SMALL):
                        pass
        if not changed:
            return content, far_cells
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as written:
            for name in archive.namelist():
                written.writestr(name, changed.get(name) or archive.read(name))
    return copy.getvalue(), far_cells


def _with_known_errors(xml: bytes) -> bytes:
    def as_text(tag: re.Match[bytes]) -> bytes:
        repeats = b"".join(re.findall(rb' table:number-columns-repeated="\d+"', tag[0]))
        end = b"/>" if tag[0].endswith(b"/>") else b">"
        return b'<table:table-cell office:value-type="string" office:string-value="#N/A"' + repeats + end

    if b"<table:table" in xml:
        return _OPEN_DOCUMENT_ERROR.sub(as_text, xml)
    return _EXCEL_ERROR.sub(rb"\1#N/A", xml) if b">#" in xml else xml


def _far_cell(xml: bytes) -> str | None:
    """The corner of the filled cells, if it is too far. The declared one counts styled blanks too."""
    declared = _EXTENT.search(xml, 0, 4096)
    if not declared or _column_number(declared[1]) * int(declared[2]) <= _MOST_CELLS:
        return None
    letters, row = b"A", 1
    for cell in _FILLED_CELL.finditer(xml):
        letters, row = max(letters, cell[1], key=lambda text: (len(text), text)), max(row, int(cell[2]))
    return f"{letters.decode()}{row}" if _column_number(letters) * row > _MOST_CELLS else None


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _sheet_name(archive: zipfile.ZipFile, part: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {
        link.get("Id") for link in links if link.get("Target", "").endswith("/" + PurePosixPath(part).name)
    }
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if any(key.endswith("}id") and value in ids for key, value in sheet.items()):
            return sheet.get("name", "")
    return ""
