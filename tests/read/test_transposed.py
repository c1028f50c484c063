"""Files with a case per column: turned on request, and pointed out otherwise."""

import numpy as np
import pandas as pd
import pytest
from saved_tables import analysed, read, save

from eigenlens import InputError, pca, read_table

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
    with pytest.raises(InputError, match="header=1 or header=8"):
        read(tmp_path, content, transpose=True)
    assert [read(tmp_path, content, transpose=True, header=line).names for line in (1, 8)] == [
        NAMES,
        list("pqrs"),
    ]


def test_a_fault_is_named_by_its_place_in_the_file(tmp_path):
    with pytest.raises(InputError, match="line 4, cell 3, column “serine”: “oops”"):
        read(tmp_path, text().replace(str(VALUES[1, 2]), "oops"), transpose=True)
    with pytest.raises(InputError, match="line 4: the line has 6 cells"):
        read(tmp_path, text().replace(f"{VALUES[1, 2]},", ""), transpose=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "is_warned"),
    [
        (text(between=GROUPS), True),
        (text(between=GROUPS * 5), True),
        (text(between=GROUPS.removeprefix("diet")), True),
        (text(between="class,1,1,1,2,2,2\n"), True),
        (text(between="sex,M,F,M,F,M,F\n"), True),
        (text("Gene Symbol"), True),
        (text("遺伝子名"), True),
        (
            text("", names=[f"ENSMUSG0000000{k}123" for k in range(1000, 1004)]).replace("G0000000", "G0000"),
            True,
        ),
        (text("Wavelength (nm)", names=["400", "402", "404", "406"]), True),
        (text(), False),
        (text(between="unit,mg,mg,mg,NTU,NTU,NTU\n"), False),
        (text(between=",kg,kg,cm,cm,%,%\n"), False),
        (text(between="type,float,float,float,int,int,int\n"), False),
        (text(between="year,2040,2040,2040,2041,2041,2041\n"), False),
        (
            text(
                cases=["hip", "arm", "leg", "run", "hop", "row"],
                between=",body,body,body,sport,sport,sport\n",
            ),
            False,
        ),
        (text("protein", names=["3.1", "2.5", "4.4", "1.9"]), False),
        (text("Probe").replace(",", ";").replace(".", ","), False),
        (text("wavelength", names=["450", "620", "450", "530"]), False),
    ],
)
def test_signs_of_a_case_per_column(tmp_path, content, is_warned):
    path = save(tmp_path, content)
    assert (
        "looks-transposed" in {note.code for note in pca(path).notes if note.level == "warning"}
    ) == is_warned
    if is_warned:
        assert [note.code for note in read_table(path, transpose=True).notes] == ["layout"]


@pytest.mark.parametrize("between", ["age,9,7,8,9,7,6\n" + GROUPS, "age,9,7,8,9,7,6\n" + GROUPS * 9])
def test_a_refusal_that_annotations_cause_names_the_option(tmp_path, between):
    with pytest.raises(InputError, match="transpose=True"):
        pca(save(tmp_path, text(between=between)))
