"""Bytes in; blocks of whole lines out, in UTF-8 and each line ended by a line feed."""

import codecs
from collections.abc import Generator, Iterator
from typing import IO, NamedTuple

import chardet
import numpy as np

from eigenlens._read.input_file import SMALL, InputFile
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import Remedy, remedy

LONGEST_LINE = 64 * 10**6
MOST_COLUMNS = 2_000_000
_STEP = 1 << 17
_USUAL_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "cp932", "cp1252")
_ENCODINGS = (*_USUAL_ENCODINGS, "euc_jp", "gb18030", "cp949", "big5", "cp1251", "cp1250", "cp1254")
_ASCII = bytes(range(128))
_NO_DIGITS = bytes.maketrans(b'0123456789.;"', b"\t" * 11 + b",,")
_BETWEEN_WORDS = b" \t\t"
"""After a bare space chardet takes kanji for Korean. The odd length keeps UTF-16 in step."""


class Block(NamedTuple):
    text: bytes
    line: int
    """The number of its first line, from 1."""
    n_lines: int


def detect_encoding(sample: bytes) -> str | None:
    """``None`` if ``sample`` is no text. Numbers mislead chardet, so it is given only the words.

    Two different bytes beyond ASCII are just a sign or so, such as £ or ▲, which fits nearly any code page.
    Then only the usual ones compete, on the lines as they are.
    """
    lines = b"".join(line for line in sample.splitlines(keepends=True) if not line.isascii() or 0 in line)
    has_words = len(set(lines.translate(None, _ASCII))) > 2
    return chardet.detect(
        lines.translate(_NO_DIGITS).replace(b",", _BETWEEN_WORDS) if has_words else lines,
        include_encodings=_ENCODINGS if has_words else _USUAL_ENCODINGS,
        no_match_encoding="cp932",
        compat_names=False,
    )["encoding"]


def other_encoding(sample: bytes, failed: str) -> list[Remedy]:
    """The offer of the encoding that ``sample`` seems to have, unless that is the one that ``failed``."""
    found = detect_encoding(sample)
    if found is None or codecs.lookup(found).name == codecs.lookup(failed).name:
        return []
    return [remedy(say("files.remedy.encoding", encoding=found), encoding=found)]


def count(text: bytes, character: str) -> int:
    """Several times faster than ``bytes.count``, in steps that stay in the processor's cache."""
    codes = np.frombuffer(text, np.uint8)
    steps = range(0, len(codes), _STEP)
    return sum(int(np.count_nonzero(codes[start : start + _STEP] == ord(character))) for start in steps)


def follows(text: bytes, character: str, others: str) -> bool:
    """Whether ``character`` ever comes right after one of ``others``. Much faster than ``in``."""
    codes = np.frombuffer(text, np.uint8)
    return bool(np.isin(codes[:-1][codes[1:] == ord(character)], list(others.encode())).any())


def blocks(file: InputFile, encoding: str, size: int) -> Generator[Block]:
    line, pending = 1, bytearray()
    try:
        for piece in _pieces(file, encoding, size):
            end = piece.rfind(b"\n") + 1
            if len(pending) + (piece.find(b"\n") if end else len(piece)) > LONGEST_LINE:
                raise InputError(say("files.long_line", file=file.name, line=line))
            if end:
                text = b"".join([pending, memoryview(piece)[:end]]) if pending else piece[:end]
                if len(pending) > MOST_COLUMNS:
                    _check_width(text[: text.index(b"\n")], file, line)
                pending.clear()
                n_lines = count(text, "\n")
                yield Block(text, line, n_lines)
                line += n_lines
            pending += piece[end:]
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += len((error.object[: error.start].decode(encoding, "ignore") + ".").splitlines()) - 1
        message = say("files.undecodable", file=file.name, line=line, encoding=encoding)
        raise InputError(message, other_encoding(getattr(error, "object", b""), encoding)) from None
    if last := bytes(pending.rstrip(b"\x1a")):  # the end-of-file mark of DOS
        _check_width(last, file, line)
        yield Block(last + b"\n", line, 1)


def all_text(file: InputFile, encoding: str) -> str:
    return b"".join(block.text for block in blocks(file, encoding, SMALL)).decode()


def _check_width(text: bytes, file: InputFile, line: int) -> None:
    is_space = np.frombuffer(text, np.uint8) == ord(" ")
    n_runs = int(np.count_nonzero(is_space[1:] > is_space[:-1]))
    if max(n_runs, *(count(text, mark) for mark in ",;\t|")) >= MOST_COLUMNS:
        raise InputError(say("files.too_wide", file=file.name, line=line, most=MOST_COLUMNS))


def _pieces(file: InputFile, encoding: str, size: int) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    at_start, after_return = True, False
    with file.open() as stream:
        while piece := stream.read(size if file.gzipped else _to_line_end(stream, size)):
            if not (is_utf8 and piece.isascii() and not decoder.getstate()[0]):
                piece = decoder.decode(piece).encode()
            if at_start:
                piece, at_start = piece.removeprefix(codecs.BOM_UTF8), False
            if after_return:
                piece = piece.removeprefix(b"\n")
            after_return = piece.endswith(b"\r")
            yield _with_line_feeds(piece) if b"\r" in piece else piece
        decoder.decode(b"", final=True)


def _to_line_end(stream: IO[bytes], size: int) -> int:
    """``size``, raised to the next line's end if that is near: such a piece is a block without a copy."""
    start = stream.tell()
    stream.seek(start + size)
    rest = len(stream.readline(size // 16))
    stream.seek(start)
    return size + rest


def _with_line_feeds(text: bytes) -> bytes:
    codes = np.frombuffer(text, np.uint8)
    if (codes[np.flatnonzero(codes[:-1] == ord("\r")) + 1] == ord("\n")).all():
        # The usual case, and replacing one byte is ten times faster than replacing two.
        return text.replace(b"\r", b"") + b"\n" * text.endswith(b"\r")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
