"""A matrix reads the same however it is typed."""

import numpy as np
import pandas as pd
import pytest
from saved_tables import refused, save

from eigenlens import pca_from_matrix, read_table
from eigenlens._read.table import read_matrix

R = np.array([[1, 0.45, -0.3], [0.45, 1, 0.12], [-0.3, 0.12, 1]])
LOWER, UPPER = (np.where(half(R), R, np.nan) for half in (np.tril, np.triu))
XYZ = ["x", "y", "z"]
TYPED = {
    "whole": (",x,y,z\nx,1,.45,-.3\ny,.45,1,.12\nz,-.3,.12,1\n", XYZ, R),
    "bare": ("1,.45,-.3\n.45,1,.12\n-.3,.12,1\n", None, R),
    "header only": ("x,y,z\n1\n.45,1\n-.3,.12,1\n", XYZ, LOWER),
    "labels only": ("x,1,,\ny,.45,1,\nz,-.3,.12,1\n", XYZ, LOWER),
    "upper": ("name\tx\ty\tz\nx\t1\t.45\t-.3\ny\t\t1\t.12\nz\t\t\t1\n", XYZ, UPPER),
    "bare upper": ("1,.45,-.3\n,1,.12\n,,1\n", None, UPPER),
    "aligned": ("   x    y    z\nx  1  .45  -.3\ny       1  .12\nz            1\n", XYZ, UPPER),
    "bare lower": ("1\n.45 1\n-.3 .12 1\n", None, LOWER),
    "two words": (
        "Table 4\n\n      arm span  leg  top speed\narm span  1\nleg       .45  1\ntop speed  -.3  .12  1\n",
        ["arm span", "leg", "top speed"],
        LOWER,
    ),
    "decimal comma": ("Korrelationen\n;x;y;z\nx;1\ny;0,45;1\nz;-0,3;0,12;1\nQuelle: 2020\n", XYZ, LOWER),
    "japanese": (
        "表1 相関行列,,,\n,国語,数学,理科\n国語,1,,\n数学,0.45,1,\n理科,▲0.3,0.12,1\n".encode("cp932"),
        ["国語", "数学", "理科"],
        LOWER,
    ),
    "journal": (
        "Variable,1,2,3\n1. Age,—,,\n2. Pay,.45**,—,\n3. Rest,−.30*,.12,—\nNote. * p < .05\n",
        ["Age", "Pay", "Rest"],
        LOWER,
    ),
    "journal without its last column": (
        "Variable,1,2\n1. Age,,\n2. Pay,.45,\n3. Rest,-.3,.12\n",
        ["Age", "Pay", "Rest"],
        LOWER + np.diag([np.nan] * 3),
    ),
    "journal above the diagonal": (
        "Variable,1,2,3\n1. Age,,.45,-.3\n2. Pay,,,.12\n3. Rest,,,\n1. In 2040\n",
        ["Age", "Pay", "Rest"],
        UPPER + np.diag([np.nan] * 3),
    ),
    "numbers as names": (pd.DataFrame(R).to_csv(), ["0", "1", "2"], R),
    "title without names": ("Some tests\n1\n.45,1\n-.3,.12,1\n", None, LOWER),
    "no diagonal": (",x,y,z\nx\ny,.45\nz,-.3,.12\n", XYZ, LOWER + np.diag([np.nan] * 3)),
}


@pytest.mark.parametrize("form", TYPED)
def test_a_matrix_as_it_is_typed(form, tmp_path):
    content, names, expected = TYPED[form]
    found = read_matrix(save(tmp_path, content))
    assert found[0] == names
    np.testing.assert_array_equal(found[1], expected)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_matrix_saved_by_pandas(suffix, tmp_path):
    frame, path = pd.DataFrame(LOWER, XYZ, XYZ), tmp_path / f"r.{suffix}"
    frame.to_excel(path, startrow=2, startcol=1) if suffix == "xlsx" else frame.to_parquet(path)
    names, matrix = read_matrix(path)
    assert names == XYZ
    np.testing.assert_array_equal(matrix, LOWER)


def test_whole_numbers_that_count_are_still_covariances(tmp_path):
    assert read_matrix(save(tmp_path, "1,2,3\n2,9,7\n3,7,20\n"))[1].tolist() == [
        [1, 2, 3],
        [2, 9, 7],
        [3, 7, 20],
    ]


def test_one_of_two_matrices_is_chosen_by_its_header(tmp_path):
    path = save(tmp_path, "Boys\n,p,q\np,1\nq,.2,1\n\nGirls\n,p,q\np,1\nq,.7,1\n")
    with refused("matrix.several", line=7):
        read_matrix(path)
    assert [read_matrix(path, header=line)[1][1, 0] for line in (2, 7)] == [0.2, 0.7]


@pytest.mark.parametrize(
    ("content", "code", "values"),
    [
        (",p,q\nq,1,.5\np,.5,1\n", "matrix.other_name", {"line": 2, "row": "q", "column": "p"}),
        (",p,q\np,1,.5\nq,.5,1\nmean,3,4\n", "matrix.not_square", {"line": 2, "last": 4, "rows": 3, "n": 2}),
        ("1,.5,.2\n.5,1,.1\n", "matrix.not_square", {"rows": 2, "n": 3}),
        (
            ",p,q,r\np,1\nq,.5,1\nr,O.2,.1,1\n",
            "matrix.not_a_number",
            {"line": 4, "column": "p", "value": "O.2"},
        ),
        ("only,words\n", "no_table", {}),
    ],
)
def test_what_is_no_matrix_is_refused_by_its_place(content, code, values, tmp_path):
    with refused(code, **values):
        read_matrix(save(tmp_path, content))


@pytest.mark.parametrize("form", ["header only", "labels only", "upper", "bare lower", "aligned", "japanese"])
def test_a_triangle_is_a_table_that_can_be_analysed_as_a_matrix(form, tmp_path):
    result = pca_from_matrix(read_table(save(tmp_path, TYPED[form][0])))
    np.testing.assert_allclose(result.eigenvalues, np.linalg.eigvalsh(R)[::-1])
    assert result.variables == (TYPED[form][1] or ["x1", "x2", "x3"])
