"""What a column's name or a row's label suggests. A word only raises a suspicion: the numbers decide."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from eigenlens._read.layout.identifiers import is_id_name

_NUMBER = r"(?: ?(?:no|nr|num|number|id|code|番号|コード))?"
_KINDS = {
    "measure": r"[xyz]|age|years|年齢",
    "name": r"(?:\w+ )?name|nom|nombre|nome|имя|이름|名前|名称|.*名",
    "unassigned": r"n (?:unmapped|multimapping|no feature|ambiguous)",
    "rank": r"(?:\w+ )*(?:rank|ranking)(?: \w+)?|rk|rnk|rang|platz|classement|puesto|место|순위|排名"
    r"|석차|名次|place|position"
    r"|.*(?:順位|席次)",
    "total": r"(?:\w+ )*(?:tot|(?:sub)?total\w{0,2}|sum|summe|somme|suma|soma|gesamt\w*|insgesamt|overall"
    r"|mean|average|avg"
    r"|mittel(?:wert)?|durchschnitt|moy|moyenne|media|média|promedio|всего|итого|сумма|среднее)(?: \w+)*"
    r"|.*(?:合計|総[計数額合点]|小計|平均|合计|总[计分]|합계|평균|총).*|.*計|all",
    "derived": r"percent|percentage|pct|gpa|(?:weighted|composite)(?: \w+)?"
    r"|(?:final|course) (?:grade|mark|score)|grade|.*(?:偏差値|得点率|正答率|評点)",
    "own_year": r"year|yr|jahr|ann[ée]e|a[ñn]o|anno|jaar|год|연도|년도|年度?|西暦|年份",
    "year": r"(?:\w+ )*(?:year|yr)(?: \w+)*|\w+(?:year|yr|jahr)|born|birth|yob|season|cohort|.*(?:年|年度)",
    "date": r"(?:\w+ )*(?:date|datetime|timestamp)(?: \w+)?|datum|fecha|дата|날짜|ymd|yyyymm(?:dd)?|yearmonth"
    r"|.*(?:日付|年月日?|日時|[査定測録]日)",
    "calendar": r"month|mnth|monat|mois|mes|месяц|月|quarter|qtr|四半期|week|週|weekday"
    r"|day of (?:the )?(?:week|month|year)"
    r"|dow|doy|曜日|day|日|hour|時|tag|jour|d[ií]a|giorno|день|mese|mês|stunde|heure|hora|woche"
    r"|semaine|semana|trimestre|quartal|월|일|月份",
    "short_calendar": r"mo|mon|mm|dy|da|dd|hr|hh|minute|分",
    "paradata": r"duration in seconds|progress|finished|status|response type|lastpage|seed",
    "time": r"time|t|zeit|temps|elapsed(?: time)?|時[間刻]|経過時間",
    "latitude": r"(?:\w+ )*latitude(?: \w+)?|lat(?: d[de]g?)?|breitengrad|latitud|широта|위도|纬度|.*緯度"
    r"|北緯",
    "longitude": r"(?:\w+ )*longitude(?: \w+)?|längengrad|долгота|경도|经度|.*経度|東経",
    "lon": r"(?:lon|long|lng|longitud)(?: d[de]g?)?",
    "grid": r"(?:utm )?(?:easting|northing)",
    "serial": r"(?:sample|specimen|rep|repl|replicate|replication|run|trial|batch|block|plot|subject|subj"
    r"|participant"
    r"|respondent|patient|site|station|plate|session|wave|visit|probe|échantillon|muestra|試料|サンプル"
    r"|検体|被験者|反復"
    rf"|地点){_NUMBER}",
    "class": r"(?:sex|gender|gndr|sesso|sexe|sexo|geschlecht|пол|성별|性別?|class|classe|klasse"
    r"|group|grp|groupe|gruppe|grupo"
    r"|labels?|target|type|category|species|cultivar|cluster|treatment|trt|region|race|ethnicity|クラス"
    r"|学級|班级|반|組|学年|群"
    rf"|グループ|区分|種別|分類|品種|地域){_NUMBER}|class label",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))


@lru_cache(maxsize=4096)
def name_kind(name: str) -> str | None:
    """A key of ``_KINDS``, or ``id`` for any other name of an identifier."""
    if name.startswith("__") and not name.endswith("__"):  # HTSeq's counts of the reads that have no gene
        return "unassigned"
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:80])).casefold()
    whole, bare = (
        " ".join(re.findall(r"[^\W_]+", each)) for each in (text, re.sub(r"\(.*\)|\[.*\]", "", text))
    )
    found = _KIND.fullmatch(bare) or _KIND.fullmatch(whole)
    if found and (found.lastgroup in ("date", "class") or not is_id_name(name)):
        return found.lastgroup
    return "id" if is_id_name(name) else None


class Word(NamedTuple):
    """A label that a summary of the rows may have."""

    text: str
    kind: Literal["total", "mean", "full_marks", "limit", "statistic"]
    is_sure: bool
    """False if an ordinary row could be called so too: Total is a firm, Max a pupil and Average a grade."""


_WORDS = [
    (re.compile(pattern), kind, is_sure)
    for kind, is_sure, pattern in [
        ("total", True, r"[\d_]*(?:全国|全体|全県|全市|総数|計|全国計|[男女県市]+計|総和|総額|全产业"
         r"|全産業)|.{0,12}(?:合計|総計|小計"
         r"|合计|总计|小计|합계|총계|소계)値?|전국|전체|(?:grand|sub|national)-?totals?|totals|insgesamt"
         r"|(?:gesamt|zwischen)summe"
         r"|sous-?total|totalgeneral|totalgénéral|(?:итого|всего).*|ogółem|razem|celkem|yhteensä|toplam"
         r"|europeanunion.*|euroarea.*|eu-?2[578]|oecd(?:-?total|average|members)?"),
        ("total", False, r".*total[et]?|total.*|totaal|sum|summe|summa|somme|suma|gesamt|overall|world|all"
         r"|ensemble"),
        ("mean", True, r".{0,8}(?:平均|평균)[値点值]?|(?:national|class|overall|grand|group)(?:average"
         r"|mean)|avg|mittelwert"
         r"|durchschnitt|moyenne|promedio|среднее|gemiddelde"),
        ("mean", False, r".*(?:average|mean)|media|média"),
        ("full_marks", True, r"満点|配点|满分|만점|fullmarks?|(?:points|marks)(?:possible|available)"
         r"|possiblepoints|outof"
         r"|max(?:imum)?(?:score|marks?|points|possible)|höchstpunktzahl|barème"),
        ("full_marks", False, r"max|maximum"),
        ("limit", True, r"l?lo[dq]|mdl|(?:method)?(?:detection|reporting)limits?"
         r"|limitof(?:detection|quanti.*)|(?:検出|定量)(?:下限値?|限界値?)|(?:nachweis|bestimmungs)grenze"),
        ("statistic", True, r".{0,8}(?:最[高低大小][値点]|最[高低]得点|中央値|最頻値|標準偏差)|最[高低大小]"
         r"|分散|(?:受験者|回答者?|人|件)数"
         r"|minimum|median|standarddeviation|stdd?ev|variance"),
        ("statistic", False, r"min|sd|std|se|sem|stabw|%?(?:cv|rsd)%?|変動係数"
         r"|var|n|count|range|highest|lowest|(?:25|50|75)%"),
    ]
]  # fmt: skip
_DECORATION = re.compile(r"(?<=.)\(.*\)$|[\s:.*()\[\]【】<>]")
_HINT = re.compile(
    r"[計计全総平最央偏散点数满계전평만]|tot|sum|som|gesamt|all|world|ense|av|mean|mitt|schnitt|moy"
    r"|m[aié][xnd]|med|middel"
    r"|dev|var|poss|full|out|punkt|barè|ито|всег|сред|ogó|raze|celk|yhte|topl"
    r"|eu|oecd|lo[dq]|mdl|limit|限|grenze"
    r"|stabw|cv|rsd|変動|[ａ-ｚ]|^(?:s\.?[dte]\.?[dm]?|n"
    r"|count|range|.*est|.*%)$",
    re.MULTILINE,
)


def summary_words(cells: Sequence[str]) -> dict[int, Word]:
    """The rows of a column that are labelled like a summary."""
    if not _HINT.search("\n".join(cells).casefold()):
        return {}
    words = {cell: word for cell in set(cells) if _HINT.search(cell.casefold()) and (word := _word(cell))}
    rows = {row: words[cell] for row, cell in enumerate(cells) if cell in words} if words else {}
    # "Total" on nearly every row says what the whole table counts.
    return rows if len(words) > 1 or 2 * len(rows) <= len(cells) else {}


@lru_cache(maxsize=4096)
def _word(text: str) -> Word | None:
    bare = _DECORATION.sub("", unicodedata.normalize("NFKC", text[:60])).casefold()
    return next((Word(text, kind, sure) for form, kind, sure in _WORDS if form.fullmatch(bare)), None)  # type: ignore[arg-type]
