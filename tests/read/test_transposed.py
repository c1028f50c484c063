"""Files with a case per column: turned on request, and pointed out otherwise."""

import numpy as np
import pandas as pd
import pytest
from saved_tables import analysed, read, refusal, refused, save

from eigenlens import pca, read_table

VALUES = np.random.default_rng(1).normal(30, 5, (6, 4)).round(2)
CASES, NAMES = [f"m{k}" for k in range(1, 7)], ["alanine", "glycine", "serine", "valine"]
GROUPS = "diet,fed,fed,fed,fasted,fasted,fasted\n"


def text(corner="mouse", cases=CASES, names=NAMES, between=""):
    body = "".join(f"{name},{','.join(map(str, row))}\n" for name, row in zip(names, VALUES.T, strict=True))
    return f"{corner},{','.join(cases)}\n{between}{body}"


FORMS = {
    "plain": text(),
    "no corner": text(""),
    "R's short header": text("")[1:],
    "title and footnote": "Amino acids, in serum\n\n" + text() + "\nSource: our own assay\n",
    "padded title": "Amino acids,,,,,,\n,,,,,,\n" + text() + "* rounded,,,,,,\n",
    "settings": "Run,12\nGain,3\n" + text(),
    "annotations": text(between=GROUPS + "sex,F,M,F,M,F,M\n") + "cage,a,a,b,b,c,c\n",
    "settings as wide as the table": "!kind,a,a,a,a,a,a\n!begin\n" + text() + "!end\n",
    "columns about the variables": text(
        "mouse,Start,Strand", names=[f"{name},{k}10,+" for k, name in enumerate(NAMES)]
    ),
    "a last column of text": text().replace("\n", ",amino acid\n"),
    "decimal commas": text().replace(",", ";").replace(".", ","),
    "a column of codes": text(names=[f"{name},C{k}07" for k, name in enumerate(NAMES)], corner="mouse,code"),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_the_cells_are_turned(tmp_path, form):
    found = read(tmp_path, FORMS[form], transpose=True)
    assert (found.names, found.labels, found.values.tolist()) == (NAMES, CASES, VALUES.tolist())


@pytest.mark.parametrize(
    ("corner", "names"),
    [
        ("m/z", ["31.5", "28.2", "35.1", "29.9"]),
        ("gene_id", ["31", "27", "35", "22"]),
        ("nm", ["400", "410", "420", "430"]),
        ("", ["3", "9", "1", "4"]),
    ],
)
@pytest.mark.parametrize("cases", [CASES, ["31", "28", "35", "24", "33", "29"]])
def test_numbers_may_name_both_variables_and_cases(tmp_path, corner, names, cases):
    found = read(tmp_path, text(corner, cases, names), transpose=True)
    assert (found.names, found.labels, found.values.tolist()) == (names, cases, VALUES.tolist())


def test_an_axis_among_the_values_names_the_variables_whatever_the_corner(tmp_path):
    ppm = [f"{k / 3:.2f}" for k in range(9)]
    content = "ppm,a,b,c\n" + "".join(f"{at},{k * k % 7},{k % 4},{k % 5}\n" for k, at in enumerate(ppm))
    assert read(tmp_path, content, transpose=True).names == ppm


def test_without_names_and_with_a_header_given(tmp_path):
    bare = "".join(",".join(map(str, row)) + "\n" for row in VALUES.T)
    assert read(tmp_path, bare, transpose=True).values.tolist() == VALUES.tolist()
    assert read(tmp_path, FORMS["a column of codes"], transpose=True, header=2).names[0] == "C007"
    found = read(tmp_path, "Assay\n\n" + text(), transpose=True, header=3)
    assert (found.names, found.labels) == (NAMES, CASES)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "npy"])
def test_other_formats_are_turned_too(tmp_path, suffix):
    frame, path = pd.DataFrame(VALUES, CASES, NAMES).T, tmp_path / f"t.{suffix}"
    {"xlsx": frame.to_excel, "parquet": frame.to_parquet, "npy": lambda to: np.save(to, VALUES.T)}[suffix](
        path
    )
    found = analysed(read_table(path, transpose=True))
    assert found.values.tolist() == VALUES.tolist()
    assert suffix == "npy" or (found.names, found.labels) == (NAMES, CASES)


def test_of_stacked_tables_one_is_turned(tmp_path):
    content = text() + "\nSecond assay\n" + text(names=list("pqrs"))
    with refused("stacked", first=1, line=8):
        read(tmp_path, content, transpose=True)
    assert [read(tmp_path, content, transpose=True, header=line).names for line in (1, 8)] == [
        NAMES,
        list("pqrs"),
    ]


def test_a_fault_is_named_by_its_place_in_the_file(tmp_path):
    with refused("not_a_number", line=4, n=3, column="serine", value="oops"):
        read(tmp_path, text().replace(str(VALUES[1, 2]), "oops"), transpose=True)
    with refused("too_few_cells", line=4, found=6):
        read(tmp_path, text().replace(f"{VALUES[1, 2]},", ""), transpose=True)


@pytest.mark.parametrize(
    ("content", "label"),
    [
        (text(between=GROUPS), "diet"),
        (text(between=GROUPS.replace("fasted\n", "\n")), "diet"),
        (text(between=GROUPS * 5), "diet"),
        (text(between=GROUPS.removeprefix("diet")), ""),
        (text(between="class,1,1,1,2,2,2\n"), "class"),
        (text(between="sex,M,F,M,F,M,F\n"), "sex"),
        (text(between="group,a1,b1,c1,d1,d1,e1\n"), "group"),
        (text(between="class,1,2,3,4,4,5\n"), None),
        (text(between=",1,1,1,2,2,2\n"), None),
        (text(between="diet,fed,fed,fasted,fasted,sugar,fat\n"), None),
        (text(between="diet,fed,,,fasted,,\n"), None),
        (text(between="unit,mg,mg,mg,NTU,NTU,NTU\n"), None),
        (text(between=",kg,kg,cm,cm,%,%\n"), None),
        (text(between=",value,flag,value,flag,value,flag\n"), None),
        (text(between="type,real,real,real,whole,whole,whole\n"), None),
        (text(between="as of,2040,2040,2040,2041,2041,2041\n"), None),
        (text(cases=[f"Q{k}" for k in range(6)], between=GROUPS), None),
        (text(cases=["hip", "arm", "leg", "run", "hop", "row"], between=GROUPS.removeprefix("diet")), None),
    ],
)
def test_a_line_that_sorts_the_columns_into_groups(tmp_path, content, label):
    grouping = read_table(save(tmp_path, content))._reader.schema.grouping
    assert grouping == (None if label is None else (label, 2))


@pytest.mark.parametrize(("corner", "name"), [("gene_id", "row"), ("Indicator", "row"), ("Sample", "Sample")])
def test_the_corner_names_the_labels_only_if_it_is_a_word_for_cases(tmp_path, corner, name):
    schema = read_table(save(tmp_path, text(corner)), transpose=True)._reader.schema
    assert (schema.names[0], schema.index, schema.unnamed) == (name, (0,), (0,) if name == "row" else ())


@pytest.mark.parametrize("between", ["age,9,7,8,9,7,6\n" + GROUPS, "age,9,7,8,9,7,6\n" + GROUPS * 9])
def test_a_refusal_that_annotations_cause_names_the_option(tmp_path, between):
    assert {"transpose": True} in refusal(pca, save(tmp_path, text(between=between))).remedies
