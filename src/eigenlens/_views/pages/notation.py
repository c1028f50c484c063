r"""One spelling of a formula, set both as MathML and as terminal text.

The spelling is a small part of TeX: ``_``, ``^``, ``{…}``, ``\frac{a}{b}``, ``\sqrt{a}``,
``\det{a}{b}{c}{d}`` for a 2 × 2 determinant, and ``\note{value}{words}`` for a value with a remark under it.
It holds symbols and numbers only: a user's names never enter a formula.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

_TOKEN = re.compile(
    r"\\[a-z]+|−?\d+(?:\.\d+)?(?:e[+-]\d+)?°?|Cov|corr|cos|det|ln|x\u0306|(?<=\})\{\"[^}]*\}|.",
)
_BREAKS_BEFORE = ("=", "≈", "+", "−")
_INFIX = (*_BREAKS_BEFORE, "×", "/", "↦", "±")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789Tpn(i)", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀᵖⁿ⁽ⁱ⁾")


@dataclass(frozen=True)
class Math:
    text: str
    mathml: str


def typeset(source: str) -> list[Math]:
    """The formula in pieces. MathML does not wrap, so a line may break only between two pieces."""
    pieces: list[list[Math]] = [[]]
    for item in _items(deque(_TOKEN.findall(source))):
        is_next_entry = len(pieces[-1]) > 1 and pieces[-1][-2].text == "," and not item.text[0].isalpha()
        if pieces[-1] and (item.text in _BREAKS_BEFORE or is_next_entry):
            pieces.append([])
        pieces[-1].append(item)
    return [_row(piece) for piece in pieces]


def _items(tokens: deque[str]) -> Iterator[Math]:
    """Up to the brace that closes the current group."""
    while tokens:
        if tokens[0] == "}":
            tokens.popleft()
            return
        yield _with_scripts(_atom(tokens), tokens)


def _row(items: list[Math]) -> Math:
    return Math("".join(item.text for item in items), f"<mrow>{''.join(i.mathml for i in items)}</mrow>")


def _with_scripts(base: Math, tokens: deque[str]) -> Math:
    text, tag, scripts = base.text, "m", ""
    for mark, name, shift in ("_", "sub", _lowered), ("^", "sup", _raised):
        if tokens and tokens[0] == mark:
            tokens.popleft()
            script = _atom(tokens)
            text, tag, scripts = text + shift(script.text), tag + name, scripts + script.mathml
    return Math(text, f"<{tag}>{base.mathml}{scripts}</{tag}>") if scripts else base


def _lowered(text: str) -> str:
    return text.translate(_LOWERED) if text[0].isdigit() else f"_{text}"


def _raised(text: str) -> str:
    return text.translate(_RAISED)


def _atom(tokens: deque[str]) -> Math:
    token = tokens.popleft()
    match token:
        case "{":
            return _row(list(_items(tokens)))
        case r"\frac":
            top, bottom = _atom(tokens), _atom(tokens)
            return Math(
                f"{_grouped(top)} / {_grouped(bottom)}", f"<mfrac>{top.mathml}{bottom.mathml}</mfrac>"
            )
        case r"\sqrt":
            inside = _atom(tokens)
            return Math(f"√{_grouped(inside)}", f"<msqrt>{inside.mathml}</msqrt>")
        case r"\det":
            rows = [[_atom(tokens), _atom(tokens)] for _ in range(2)]
            text = ", ".join(f"[{a.text}, {b.text}]" for a, b in rows)
            cells = "".join(f"<mtr><mtd>{a.mathml}</mtd><mtd>{b.mathml}</mtd></mtr>" for a, b in rows)
            return Math(f"det[{text}]", f'<mtable class="determinant">{cells}</mtable>')
        case r"\note":
            value, words = _atom(tokens), tokens.popleft()[2:-1]
            remark = f'<mtext class="remark">{escape(words)}</mtext>'
            return Math(f"{value.text} [{words}]", f"<munder>{value.mathml}{remark}</munder>")
    return Math(token, _element(token))


def _grouped(part: Math) -> str:
    return f"({part.text})" if " " in part.text else part.text


def _element(token: str) -> str:
    if token == " ":
        return ""
    if token == "x\u0306":
        return '<mover accent="true"><mi>x</mi><mo stretchy="false" class="breve">˘</mo></mover>'
    if token == "Σ":
        return '<mo largeop="false" lspace="0.1em" rspace="0.1em">∑</mo>'
    if token in ("T", "V"):
        return f'<mi mathvariant="normal">{token}</mi>'
    if token in ("cos", "ln"):
        return f'<mi>{token}</mi><mspace width="0.17em"></mspace>'
    if token.isalpha():
        return f"<mi>{token}</mi>"
    if token.lstrip("−")[:1].isdigit():
        return _numeral(token)
    if token in _INFIX:
        return f'<mo form="infix" stretchy="false">{token}</mo>'
    if token == ",":
        return '<mo lspace="0" rspace="0.25em">,</mo>'
    return f'<mo stretchy="false" lspace="0" rspace="0">{escape(token)}</mo>'


def _numeral(token: str) -> str:
    mantissa, _, exponent = token.partition("e")
    if not exponent:
        return f"<mn>{token}</mn>"
    power = f"<msup><mn>10</mn><mn>{str(int(exponent)).replace('-', '−')}</mn></msup>"
    return f'<mrow><mn>{mantissa}</mn><mo lspace="0.1em" rspace="0.1em">×</mo>{power}</mrow>'
