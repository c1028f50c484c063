"""Signs that a file has a variable per line and a case per column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eigenlens._text import say
from eigenlens._text.notes import Note

_FEATURES = re.compile(
    r"(?i)#? ?(?:(?:ensembl|entrez|hgnc)[ _.-]?)?(?:genes?|probes?|probe[ _.-]?sets?|transcripts?|mirnas?"
    r"|metabolites?|otus?|asvs?|hugo|ensembl|entrez|遺伝子|プローブ|代謝物質?)"
    r"(?:[ _.-]?(?:ids?|names?|symbols?|名))?|id_ref|ilmnid|protein[ _.-]?(?:ids?|groups?|names?)"
)
_SPECTRAL = re.compile(
    r"(?i)(?:wave[ _]?(?:length|number)s?|wellenl(?:ä|ae)nge|(?:raman|chemical)[ _]?shift|nm|cm\^?-1|1/cm"
    r"|m/z|mz|波長|波数)(?:[ _/]*(?:[(\[].*[)\]]|nm|[µμu]m|cm\^?-1|ppm))?"
)
_FEATURE_LABEL = re.compile(
    r"ENS[A-Z]{0,4}[GT]\d{11}(?:\.\d+)?|(?:AFFX-.+|\d+(?:_[a-z])?)_at|ILMN_\d+|A_\d\d_P\d+|cg\d{8}|HMDB\d+|FBgn\d+"
    r"|AT[1-5]G\d{5}|Y[A-P][LR]\d{3}[WC]|[NX][MR]_\d{6,}(?:\.\d+)?|[a-z]{3}-(?:miR|let)-.+"
    r"|(?i:(?:gene|probe_|otu|asv|遺伝子)[ _.-]?\d+|[\d.]+ ?(?:nm|cm-1))"
)
# The first in the alphabet, and those that a short list is likeliest to hold.
_KNOWN_GENES = frozenset(
    [
        "A1BG",
        "A1CF",
        "A2M",
        "AAAS",
        "AACS",
        "ACTB",
        "GAPDH",
        "TP53",
        "BRCA1",
        "BRCA2",
        "EGFR",
        "KRAS",
        "MYC",
        "PTEN",
    ]
)
GROUPING = re.compile(
    r"(?i)(?:group|class|label|condition|treatment|batch|phenotype|genotype|sex)s?|群|グループ|性別"
)


def labels_name_variables(corner: str, labels: Sequence[str], values: NDArray[np.float64]) -> bool:
    """Whether the leading column, by its name or its cells, lists genes, probes or wavelengths."""
    corner = unicodedata.normalize("NFKC", corner[:100])
    if len(set(labels)) <= max(2, 2 * len(labels) / 3):  # a long table names a gene in many rows
        return False
    if _SPECTRAL.fullmatch(corner):
        steps = np.diff(values)
        return bool((steps > 0).all() or (steps < 0).all() or corner.lower() in ("m/z", "mz"))
    if _FEATURES.fullmatch(corner):
        return bool((values % 1 == 0).all())
    if len(_KNOWN_GENES.intersection(label.upper() for label in labels)) > 1:
        return True
    return 2 * sum(bool(_FEATURE_LABEL.fullmatch(label[:100])) for label in labels[:100]) > len(labels[:100])


def are_categories(label: str, cells: Sequence[str], *, coded: bool) -> bool:
    """Whether a line puts its columns into a few groups. Numbers do so only if its label says that."""
    sizes = Counter(cells).values()
    is_grouping = bool(GROUPING.fullmatch(label))
    if not coded and is_grouping:
        return len(cells) > max(2, len(sizes))
    return (is_grouping or not coded) and 2 <= len(sizes) <= len(cells) / 2


def transposed_note(file: str, name: str, line: int | None = None) -> Note:
    """``name`` is that of the leading column, or the label of the ``line`` of categories."""
    key = "files.variables_in_rows" if line is None else "files.categories_in_row"
    return Note(
        "looks-transposed", "warning", say(key, file=file, name=name, line=line), (name,) if name else ()
    )
