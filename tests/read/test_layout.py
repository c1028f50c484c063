"""Where the table is and what its columns are called. The expected tables are written out here."""

import numpy as np
import pytest
from saved_tables import facts, read, refused, save

from eigenlens import InputError, read_table

BODY = "Aue,1.5,20,7\nUlm,2.5,35,4\nHof,0.5,10,9\nAhr,4.5,15,2\n"
VALUES = [[1.5, 20, 7], [2.5, 35, 4], [0.5, 10, 9], [4.5, 15, 2]]
TOWNS = ["Aue", "Ulm", "Hof", "Ahr"]
HEAD = "town,area,rent,shops\n"
NAMES = ["area", "rent", "shops"]
BARE = "1.5,20,7\n2.5,35,4\n0.5,10,9\n4.5,15,2\n"

SAME = {
    "title": "Towns of the valley\n" + HEAD + BODY,
    "title with commas": "Area, rent, shops, and more\n\n" + HEAD + BODY,
    "title with an open quote": '"Towns\n' + HEAD + BODY,
    "title in two lines of one cell": '"Towns\nof the valley",,,\n' + HEAD + BODY,
    "keys and values": "Survey,towns\nYear,2024\nRows,4\n\n" + HEAD + BODY,
    "padded keys and values": "Year,2024,,\nRows,4,,\n" + HEAD + BODY,
    "numbers in the preamble": "Range,1,4,\nStep,2,3,\n\n" + HEAD + BODY,
    "comments": "# made by a logger\n# at 12:00, in 2024\n" + HEAD + BODY.replace("Hof", "# restart\nHof"),
    "header as a comment": "# " + HEAD + BODY,
    "codes above": "code,A1101,A1102,B2201\n" + HEAD + BODY,
    "numeric codes above": ",01,02,05\n" + HEAD + BODY,
    "codes and years above": "code,A1101,A1102,B2201\nyear,2020,2020,2021\n" + HEAD + BODY,
    "groups above": ",size,economy,\n" + HEAD + BODY,
    "label's name in the upper row": "town,size,economy,\n,area,rent,shops\n" + BODY,
    "codes below": HEAD + ",A1101,A1102,B2201\n" + BODY,
    "years below": HEAD + ",2020,2020,2019\n" + BODY,
    "labelled years below": HEAD + "as of,2020,2020,2019\n" + BODY,
    "column numbers below": HEAD + ",(1),(2),(3)\n" + BODY,
    "units below": HEAD + "unit,km²,€,shops\n" + BODY,
    "some units below": HEAD + ",(km²),,\n" + BODY,
    "no units below": HEAD + ",-,-,-\n" + BODY,
    "units and years below": HEAD + ",ha,千円,店\n,2020年,2021年,2020年\n" + BODY,
    "second language below": HEAD + "町,面積,家賃,店舗\n" + BODY,
    "empty row below": HEAD + "\n" + BODY,
    "one quantity below": HEAD + "date,level,level,level\n" + BODY,
    "ruled lines": HEAD + "----,----,----,----\n" + BODY + "==========\n",
    "footnotes": HEAD + BODY + "Source: town halls, 2024\n* provisional,,,\n",
    "legend": HEAD + BODY + "\n***,not counted,,\n0,less than half of the unit,,\n",
    "a sentence below": HEAD + BODY + "All figures are for the old boundaries,,,\n",
    "a year in the source": HEAD + BODY + "\nSource:,2024,,\n",
    "NumPy's header": ("# " + HEAD + BODY).replace(",", " "),
    "count below": HEAD + BODY + "\n(4 rows)\n",
    "DOS end mark": HEAD + BODY + "\x1a",
    "doubled line ends": (HEAD + BODY).replace("\n", "\r\r\n"),
    "separator after the data only": HEAD + BODY.replace("\n", ",\n"),
    "separator after the names only": HEAD.replace("\n", ",\n") + BODY,
    "empty column inside": (HEAD + BODY).replace(",", ",,"),
    "R's short header": '"area" "rent" "shops"\n' + BODY.replace(",", " "),
    "declared separator": "sep=!\n" + (HEAD + BODY).replace(",", "!"),
    "aligned with tabs": (HEAD + BODY).replace(",", "\t").replace("35\t", "35\t\t"),
    "aligned, with decimal commas": (HEAD + BODY).replace(",", "  ").replace(".", ","),
    "Markdown": "|town|area|rent|shops|\n|---|--:|--:|--:|\n|"
    + BODY.replace(",", " | ").replace("\n", "|\n|")[:-1],
    "units in the cells": HEAD + "Aue,1.5 ha,20,7\nUlm,2.5ha,35,4\nHof,0.5 ha,10,9\nAhr,4.5,15,2\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("form", SAME)
def test_same_table(tmp_path, form):
    found = read(tmp_path, SAME[form])
    assert (found.names, found.labels, found.values.tolist()) == (NAMES, TOWNS, VALUES)


@pytest.mark.parametrize(
    ("header", "labelled"),
    [
        ("2021,2020,2019", False),
        ("400,410,420", True),
        ("x,y,z", False),
        ("100m,400m,1500m", True),
        ("m,g,s", True),
    ],
)
def test_names_that_look_like_something_else(tmp_path, header, labelled):
    found = read(tmp_path, f"town,{header}\n{BODY}" if labelled else f"{header}\n{BARE}")
    assert (found.names, len(found.values)) == (header.split(","), 4)


@pytest.mark.parametrize(
    "content",
    [
        BARE,
        "Readings\n" + BARE,
        "1,2,3\n4,4,5\n2,1,3\n5,3,4\n",
        "NA,NA,7\n" + BARE[9:],
        "1990,2005,1950\n" * 4,
    ],
)
def test_a_first_row_of_numbers_is_kept(tmp_path, content):
    found = read(tmp_path, content)
    assert (found.names, len(found.values)) == (["x1", "x2", "x3"], 4)


@pytest.mark.parametrize("row", ["Elz,,,", "Elz,-,-,-", ",2,3,9", "Elz,,3,", "Elz,2000,1,2"])
@pytest.mark.parametrize("first", [False, True])
def test_a_row_with_gaps_keeps_its_place(tmp_path, row, first):
    assert len(read(tmp_path, HEAD + (f"{row}\n{BODY}" if first else f"{BODY}{row}\n")).values) == 5


def test_a_line_of_counts_above_the_names(tmp_path):
    assert read(tmp_path, "4 2\nx y\n1 2\n3 4\n5 1\n7 7\n").names == ["x", "y"]


def test_names_with_spaces_in_aligned_text(tmp_path):
    found = read(tmp_path, "town       mean area  rent\nNew York   1.5        20\nRome       2.5        35\n")
    assert (found.names, found.labels) == (["mean area", "rent"], ["New York", "Rome"])


def test_a_number_in_a_label_does_not_make_spaces_the_separator(tmp_path):
    for separator in ",\t":
        found = read(tmp_path, "name,a,b\nRun 1001,2,3\nRun 1002,4,1\nRun 1003,1,1\n".replace(",", separator))
        assert found.labels == ["Run 1001", "Run 1002", "Run 1003"]


def test_repeated_names_get_their_group_or_a_number(tmp_path):
    assert read(tmp_path, "town,a,a,a_2\n" + BODY).names == ["a", "a_3", "a_2"]
    assert read(tmp_path, ",men,,women\ntown,n,pay,n\n" + BODY).names == ["men n", "pay", "women n"]


@pytest.mark.parametrize(
    ("upper", "lower", "names"),
    [
        ("age,arts,,,science,,sum", ",art,law,music,maths,physics,", "age,art,law,music,maths,physics,sum"),
        ("age,arts,arts,gym,lab,lab,sum", ",art,law,,maths,physics,", "age,art,law,gym,maths,physics,sum"),
        ("age,mass,span,rent,arts,,sum", ",,,,art,law,", "age,mass,span,rent,art,law,sum"),
        ("age,arts,,sport,mass,span,sum", ",art,law,judo,kg,,", "age,art,law,judo,mass,span,sum"),
        ("age,mass,mood,,,span,sum", ",,Q1,Q2,Q3,,", "age,mass,Q1,Q2,Q3,span,sum"),
        ("age,men,,women,,span,sum", ",n,pay,n,pay,,", "age,men n,men pay,women n,women pay,span,sum"),
        (
            "age,mass,rent,,span,gym,sum",
            ",,2019年,2020年,,,",
            "age,mass,rent 2019年,rent 2020年,span,gym,sum",
        ),
        ("age,mass,,rent,span,gym,sum", "years,kg,cm,€,m,min,pts", "age,mass,cm,rent,span,gym,sum"),
    ],
)
def test_under_merged_cells_each_column_takes_its_lowest_name(tmp_path, upper, lower, names):
    values = np.random.default_rng(0).integers(10, 99, (4, 7))
    lines = [upper, lower, *(",".join(map(str, row)) for row in values)]
    found = read(tmp_path, "\n".join(lines))
    assert (found.names, found.values.tolist()) == (names.split(","), values.tolist())


def test_a_remark_under_the_names_is_refused_unless_it_is_a_comment(tmp_path):
    assert read(tmp_path, HEAD + "# rounded\n" + BODY).values.tolist() == VALUES
    with refused("title_inside", line=2):
        read(tmp_path, HEAD + "Note: rounded\n" + BODY)


def test_the_header_can_be_given(tmp_path):
    content = "Towns\n\ncode,A1,A2,B2\n" + HEAD + BODY
    assert read(tmp_path, content, header=3).names == ["A1", "A2", "B2"]
    assert read(tmp_path, "1,2,3\n" + BARE, header=1).names == ["1", "2", "3"]
    assert len(read(tmp_path, "2019,2020,2021\n" + BARE, header=0).values) == 5
    with refused("no_such_header", line=2):
        read(tmp_path, content, header=2)


def test_the_note_says_how_the_file_was_read(tmp_path):
    content = "都市の面積\n" + (HEAD + BODY).replace(",", ";").replace(".", ",") + "注) 速報値です\n"
    assert facts(read_table(save(tmp_path, content.encode("cp932")))) == {
        "encoding": {"encoding": "CP932"},
        "semicolon": {},
        "decimal_comma": {},
        "names_line": {"line": 2},
        "footnotes": {"n": 1},
    }


def test_labels_are_kept_as_typed(tmp_path):
    frame = read_table(save(tmp_path, 'id,name,a,b\n007,NA,1,2.5\n010,"null",3,\n="02",x,2,1\n')).to_pandas()
    assert frame["id"].tolist() == ["007", "010", "02"]
    assert frame["name"].tolist() == ["NA", "null", "x"]
    assert (frame["a"].dtype, frame["b"].dtype) == (np.int64, np.float64)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "code", "values"),
    [
        (HEAD + BODY.replace("20", "2O"), "not_a_number", {"line": 2, "column": "rent"}),
        (HEAD + BODY.replace("1.5,20", "abc,def"), "not_a_number", {"line": 2, "column": "area"}),
        (HEAD + BODY.replace("1.5,20,7", "shut,shut,shut"), "not_a_number", {"line": 2, "column": "area"}),
        (HEAD + BODY.replace("1.5,20,7", "shut,,"), "not_a_number", {"line": 2, "column": "area"}),
        (HEAD + BODY.replace("4.5,15,2", "shut,shut,shut"), "not_a_number", {"line": 5, "column": "area"}),
        ("town,Q1\nAue,none yet\nUlm,2\nHof,3\n", "not_a_number", {"line": 2, "column": "Q1"}),
        ("a,b\noops,2\n3,4\n5,7\n", "not_a_number", {"line": 2, "column": "a"}),
        ("a,b\n1,2\n3,4\noops,7\n", "not_a_number", {"line": 4, "column": "a"}),
        (BARE.replace("20", "2O"), "not_a_number", {"line": 1, "column": "x2"}),
        (HEAD + BODY + HEAD + BODY, "not_a_number", {"line": 6, "column": "area"}),
        (
            HEAD
            + BODY.replace("35", "35 kg").replace("20", "20 g").replace("10", "10 g").replace("15", "15 g"),
            "other_unit",
            {"line": 3, "value": "35 kg"},
        ),
        (HEAD + BODY.replace("20,7", "20"), "too_few_cells", {"line": 2, "found": 3}),
        (HEAD + BODY.replace("20,7", "2,0,7"), "too_many_cells", {"line": 2, "found": 5}),
        (HEAD + BODY + "Elz,3\n", "too_few_cells", {"line": 6, "found": 2}),
        (BARE + "3\n", "too_few_cells", {"line": 5, "found": 1}),
        ("a,b,c,d,e\n" + BARE, "too_few_cells", {"line": 2, "found": 3}),
        ("a,b\n" + BARE, "too_many_cells", {"line": 2, "found": 3}),
        ("town,a,b\nAue,1,250,3\nUlm,980,4\nHof,2,310,5\n", "too_many_cells", {"line": 2, "found": 4}),
        (HEAD + BODY.replace("Aue", '"Aue'), "open_quote", {"line": 2}),
        (HEAD + BODY.replace("Ahr", '"Ahr'), "open_quote", {"line": 5}),
        (HEAD + BODY.replace("Ulm", '"Ulm').replace("Ahr", '"Ahr"'), "open_quote", {"line": 3}),
        (HEAD.replace("rent", '"rent') + BODY, "open_quote", {"line": 1}),
        (
            HEAD + BODY.replace("Aue", '"A\nue"').replace("35", "?5"),
            "not_a_number",
            {"line": 4, "column": "rent"},
        ),
        pytest.param(
            "1," * 20_000 + "\n1" * 20_000,
            "too_many_cells",
            {"line": 1, "found": 20_001},
            id="one long line",
        ),
        (HEAD, "no_rows", {}),
        ("Dear reader,\nthere is nothing here.\n", "no_table", {}),
        (" \n\n", "empty", {}),
    ],
)
def test_a_refusal_names_the_place(tmp_path, content, code, values):
    with refused(code, **values):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (HEAD + BODY, {"decimal": ","}),
        (HEAD + BODY, {"decimal": ",", "transpose": True}),
        (HEAD + BODY, {"separator": ";"}),
        ("a;b\n1,5;2,5\n3;4,5\n5,5;6,5\n7,5;1,5\n", {"separator": ","}),
    ],
)
def test_a_mark_that_does_not_fit_can_be_taken_back(tmp_path, content, options):
    with pytest.raises(InputError) as refusal:
        read_table(save(tmp_path, content), **options).to_pandas()
    assert refusal.value.remedies[0].changes == {"unset": [next(iter(options))]}


@pytest.mark.parametrize("content", [HEAD + BODY.replace("35", '"3,5"'), "Dear reader,\nthere is nothing.\n"])
def test_a_mark_that_was_not_given_is_not_taken_back(tmp_path, content):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, content)
    assert not any("unset" in each.changes for each in refusal.value.remedies)


def test_a_typo_does_not_matter_in_a_column_that_is_not_read_as_numbers(tmp_path):
    reader = read_table(save(tmp_path, HEAD + BODY.replace("35", "3S")))._reader
    (batch,) = reader.batches([1, 3], [2])
    assert batch.texts[0].tolist() == ["20", "3S", "10", "15"]
