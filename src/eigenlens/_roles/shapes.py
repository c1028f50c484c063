"""Tables that do not have a case in each row. They are refused, with the way to read them."""

import re
import unicodedata
from itertools import combinations

import numpy as np

from eigenlens._engine.matrices import Floats
from eigenlens._roles.draft import Draft, as_is
from eigenlens._text import say
from eigenlens._text.errors import InputError
from eigenlens._text.remedies import remedy

_FEATURES = re.compile(
    r"(?i)#? ?(?:(?:ensembl|entrez|hgnc)[ _.-]?)?(?:genes?|probes?|probe[ _.-]?sets?|transcripts?|mirnas?"
    r"|metabolites?|otus?|asvs?|hugo|ensembl|entrez|遺伝子|プローブ|代謝物質?)"
    r"(?:[ _.-]?(?:ids?|names?|symbols?|名))?|id_ref|ilmnid|protein[ _.-]?(?:ids?|groups?|names?)"
)
_SPECTRAL = re.compile(
    r"(?i)(?:wave[ _]?(?:length|number)s?|wellenl(?:ä|ae)nge|(?:raman|chemical)[ _]?shift|nm|cm\^?-1|1/cm"
    r"|m/z|mz|λ|lambda(?=.*nm)|波長|波数)(?:[ _/]*(?:[(\[].*[)\]]|nm|[µμu]m|cm\^?-1|ppm))?"
)
_VARIABLES = re.compile(
    r"(?i)(?:variable|indicator|analyte|metric)s?(?:[ _]name)?|変数名?|指標名?|[測分][定析]項目"
)
_SUBSTANCES = re.compile(r"(?i)(?:element|oxide|compound|parameter)s?|元素|成分")
_SAMPLE_NAME = re.compile(r"(?i)(?:s|sample|site|st|no|試料|サンプル|地点)[ _.-]?\d+")
_FEATURE_LABEL = re.compile(
    r"ENS[A-Z]{0,4}[GT]\d{11}(?:\.\d+)?|(?:AFFX-.+|\d+(?:_[a-z])?)_at|ILMN_\d+|A_\d\d_P\d+|cg\d{8}|HMDB\d+|FBgn\d+"
    r"|AT[1-5]G\d{5}|Y[A-P][LR]\d{3}[WC]|[NX][MR]_\d{6,}(?:\.\d+)?|[a-z]{3}-(?:miR|let)-.+"
    r"|(?i:(?:gene|probe_|otu|asv|遺伝子)[ _.-]?\d+|[\d.]+ ?(?:nm|cm-1))"
)
# The first in the alphabet, those that a short list is likeliest to hold, and the lines that HTSeq adds.
_KNOWN_GENES = frozenset([
    "A1BG", "A1CF", "A2M", "AAAS", "AACS", "ACTB", "GAPDH", "TP53", "BRCA1", "BRCA2", "EGFR", "KRAS", "MYC",
    "PTEN", "__NO_FEATURE", "__AMBIGUOUS", "__NOT_ALIGNED", "__ALIGNMENT_NOT_UNIQUE",
])  # fmt: skip
_NAMES_OF_VARIABLES = re.compile(
    r"(?i)variable|indicator|measure|metric|parameter|analyte|element|compound|feature|item|question|species|taxon"
    r"|gene|attribute|series|wave ?(?:length|number)|^key$|波長|項目|指標|変数|科目|教科|設問|品目|成分|種名"
)
_NAMES_OF_VALUES = re.compile(
    r"(?i)(?:obs[ _])?values?|val|result|measurement|wert|valeur|valor|値|測定値|数値"
)
_MOST_KEYS, _MOST_NUMBERS, _LABELS_JUDGED, _FEWEST_LINES, _FEWEST_PROBES = 8, 4, 2000, 6, 1000


def variables_down_the_side(table: Draft) -> InputError | None:
    schema = table.schema
    if schema.options.get("transpose") or "long" in schema.conventions or table.named.label is not None:
        return None
    if schema.grouping:
        why = say("roles.groups_across", line=schema.grouping[1])
    else:
        leading = [k for k in dict.fromkeys([0, table.label]) if k is not None and schema.names]
        sides: list[tuple[str, int | None]] = [
            (schema.names[k], k) for k in leading if sum(other > k for other in table.unexplained[:22]) > 1
        ]
        if table.has_index and len(table.unexplained) > 1:
            sides.append((str(table.sample.index.name), None))
        if not any(_lists_variables(table, name, k) for name, k in sides):
            return None
        why = say("roles.variables_down")
    if schema.origin is None:
        return InputError(say("roles.turn_frame", why=why), [as_is()])
    turn = remedy(say("roles.do.transpose"), transpose=True)
    return InputError(say("roles.turn_file", file=schema.origin, why=why), [turn, as_is()])


def _lists_variables(table: Draft, name: str, column: int | None) -> bool:
    """Whether a leading column or the index, by its name or its cells, lists genes, probes or wavelengths."""
    corner, sample = unicodedata.normalize("NFKC", name[:100]), table.sample
    is_spectral, is_feature = _SPECTRAL.fullmatch(corner), _FEATURES.fullmatch(corner)
    if column is not None and table.schema.types[column] is not None and not (is_spectral or is_feature):
        return False
    labels = table.index_texts if column is None else sample.texts(column)
    labels = labels[:_LABELS_JUDGED] + labels[_LABELS_JUDGED:][-5:]
    if len(set(labels)) <= max(2, 2 * len(labels) / 3):  # a long table names a gene in many rows
        return False
    if _VARIABLES.fullmatch(corner):
        return True
    if _SUBSTANCES.fullmatch(corner):  # which are the cases where the columns are their properties
        return all(map(_SAMPLE_NAME.fullmatch, table.names(table.unexplained[-20:])))
    values: Floats = np.array([float(text) for text in labels if re.fullmatch(r"\d+\.?\d*", text)])
    # In German, a Probe is a sample. An array has thousands of probes.
    if is_feature and (corner != "Probe" or len(labels) >= _FEWEST_PROBES):
        return not (values % 1).any()
    if is_spectral:
        steps = np.diff(values)
        return bool((steps > 0).all() or (steps < 0).all() or corner.lower() in ("m/z", "mz"))
    if len(_KNOWN_GENES.intersection("\n".join(labels).upper().split("\n"))) > 1:
        return True
    return 2 * sum(bool(_FEATURE_LABEL.fullmatch(label[:100])) for label in labels[:20]) > len(labels[:20])


def one_measurement_per_line(table: Draft) -> InputError | None:
    schema, sample = table.schema, table.sample
    is_settled = table.options.mixed or table.named.wanted or "long" in schema.conventions
    if is_settled or len(table.unexplained) > _MOST_NUMBERS or len(sample.x) < _FEWEST_LINES:
        return None
    measured = [
        k for k in table.variables() if k in table.unexplained and not _SPECTRAL.fullmatch(schema.names[k])
    ]
    # Beside a column that is called "value", the other numbers are its errors and limits.
    values = [k for k in measured if len(measured) == 1 or _NAMES_OF_VALUES.fullmatch(schema.names[k])]
    if len(values) != 1:
        return None
    read = [k for k in sorted({*sample.typed, *sample.numeric}) if k not in measured and k < schema.n_own]
    cells = {k: sample.texts(k) for k in read if k not in table.named.roles or k == table.named.label}
    keys = [k for k in cells if 1 < len(set(cells[k])) <= 0.75 * len(sample.x)][:_MOST_KEYS]

    def names_variables(k: int) -> tuple[bool, bool, int, int]:
        """A table mostly has fewer variables than rows."""
        names_rows = (
            table.kinds.get(k) in ("id", "serial", "date") and schema.names[k].casefold() != "subject"
        )
        return bool(_NAMES_OF_VARIABLES.search(schema.names[k])), not names_rows, -len(set(cells[k])), k

    def tells_lines_apart(columns: tuple[int, ...]) -> bool:
        return len(set(zip(*(cells[k] for k in columns), strict=True))) == len(sample.x)

    for size in 2, 3:
        unique = [each for each in combinations(keys, size) if tells_lines_apart(each)]
        if unique:
            chosen = max(unique, key=lambda each: max(map(names_variables, each))[:2])
            variable = max(chosen, key=names_variables)
            if len(measured) > 1 and not names_variables(variable)[0]:
                return None
            long = table.names([*(k for k in chosen if k != variable), variable, values[0]])
            message = say("roles.is_long", rows=long[:-2], variables=long[-2], values=long[-1])
            return InputError(
                message, [remedy(say("roles.do.long", variables=long[-2]), long=list(long)), as_is()]
            )
    return None
