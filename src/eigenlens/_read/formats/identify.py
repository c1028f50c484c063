"""A file's format, told by its content, since a suffix is often wrong and a pipe has none."""

import lzma
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import Literal

from eigenlens._read.input_file import InputFile, damaged
from eigenlens._text import say
from eigenlens._text.errors import InputError

Format = Literal["text", "workbook", "parquet", "npy", "spss", "stata", "h5ad", "mtx"]
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, ValueError)

_READ: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1[^\t\r\n -\xff]",  # a column may be called PAR1 too
    "npy": rb"\x93NUMPY",
    "h5ad": rb"\x89HDF\r\n",
    "mtx": rb"%%MatrixMarket",
    "spss": rb"\$FL[23]@\(#\)",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
}
_ARCHIVES = (
    rb"\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|BZh\d1AY&|\x04\x22\x4d\x18|.{257}ustar[\0 ]|PK\x05\x06"
)
_NOT_READ = {
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "netCDF": rb"CDF[\x01\x02\x05]",
    "Arrow / Feather": rb"ARROW1\0|FEA1\0|\xff\xff\xff\xff..\0\0",
    "SAS": rb"\0{12}\xc2\xea\x81[\x60\x63]|HEADER RECORD\*{7}",
    "SPSS portable": rb".{40}ASCII SPSS PORT FILE",
    "R (.rds, .RData)": rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]",
    "SQLite": rb"SQLite format 3\0",
    "DuckDB": rb".{8}DUCK.\0",
    "Access": rb"\0\x01\0\0Standard (?:Jet|ACE) DB",
    "Python pickle": rb"\x80(?:[\x04\x05]\x95|[\x02\x03][c\]}(])",
    "ORC": rb"ORC[^\t\r -\xff][^ -~]",
    "Avro": rb"Obj\x01",
    "FITS": rb"SIMPLE  = {20}T",
    "PDF": rb"%PDF-",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a",
    "TIFF": rb"II\*\0[^\0]|MM\0\*",
}
_DOCUMENTS = {"word/": "Word", "ppt/": "PowerPoint", "Index/Document.iwa": "Apple Numbers"}
# The documents, pictures and scripts that come with a table. Any other file may be a table too.
_ABOUT_THE_TABLE = re.compile(
    r"(?i)(?:(?:.*[ _.-])?read[ _-]?me(?:[ _-].*)?|licen[cs]e|copying|citation|index)(?:\.txt)?"
    r"|.*\.(?:pdf|md|rst|rtf|docx?|pptx?|html?|xml|json|ya?ml|png|jpe?g|gif|svg|names|info|bib|cff|r|py|ipynb|sps|do)"
)


def identify(file: InputFile, *, in_zip: bool = False) -> tuple[InputFile, Format]:
    """The file, or a plain copy of the table that is packed in it, and its format."""
    start = file.start(512)
    for kind, signature in _READ.items():
        if re.match(signature, start):
            file = file.unpacked() if file.gzipped else file
            table = _zipped_table(file, in_zip=in_zip) if start.startswith(b"PK") else None
            return identify(table, in_zip=True) if table else (file, kind)
    if re.match(_ARCHIVES, start, re.DOTALL):
        raise InputError(say("files.archive", file=file.name))
    for name, signature in _NOT_READ.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(say("files.other_format", file=file.name, format=name))
    return file, "text"


def _zipped_table(file: InputFile, *, in_zip: bool) -> InputFile | None:
    """The one table in a zip, or ``None`` if the zip is a workbook."""
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
            if any(name.startswith("xl/") or name == "content.xml" for name in names):
                return None
            for start, document in _DOCUMENTS.items():
                if any(name.startswith(start) for name in names):
                    raise InputError(say("files.other_format", file=file.name, format=document))
            if in_zip:
                raise InputError(say("files.archive", file=file.name))
            with archive.open(_only_table(names, file.name)) as member:
                return file.copy_of(member)
    except InputError:
        raise
    except ZIP_DAMAGE as error:
        raise damaged(file, "zip", error) from error


def _only_table(names: list[str], shown: str) -> str:
    files = [
        name
        for name in names
        if not (name.endswith("/") or any(re.match(r"\.[^.]|__MACOSX", part) for part in name.split("/")))
    ]
    files = [name for name in files if not _ABOUT_THE_TABLE.fullmatch(PurePosixPath(name).name)] or files
    if len(files) != 1:
        raise InputError(say("files.zip_of_several", file=shown, names=files))
    return files[0]
