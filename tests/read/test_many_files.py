"""Files that are read together give what each gives on its own, which is the reference here."""

import numpy as np
import pytest
from saved_tables import analysed, refusal, save

from eigenlens import read_table
from eigenlens._read import input_file
from eigenlens._read.formats.delimited import sniffing

HEAD, BODY = "site,a,b,c\n", "p,1,2,3\nq,4,1,2\nr,2,7,1\n"


def saved(folder, odd, n=6):
    return [save(folder, odd if k == 3 else HEAD + BODY.replace("4", str(k)), f"{k}.csv") for k in range(n)]


@pytest.mark.parametrize("is_held", [True, False])
def test_the_layout_of_alike_files_is_found_once(tmp_path, monkeypatch, is_held):
    find, calls = sniffing.find_layout, []
    monkeypatch.setattr(sniffing, "find_layout", lambda *a, **k: calls.append(a) or find(*a, **k))
    monkeypatch.setattr(input_file, "_MOST_HELD", 8 * is_held)
    paths = saved(tmp_path, HEAD + "p,1.5,NA,3\r\nq,3,1,2\r\nr,2,7,1\r\n\r\n", 30)
    table = read_table(paths)
    assert (len(calls), table.to_pandas()["a"].tolist()[1::3]) == (1, list(range(30)))
    assert table._reader.place(10).values == {"where": str(paths[3]), "line": 3}
    paths[5].write_text(HEAD + BODY + BODY)
    assert len(table.to_pandas()) == 90 if is_held else refusal(table.to_pandas).key == "files.changed"


@pytest.mark.parametrize(
    "odd",
    [
        "c,b,site,a\n1,2,p,3\n4,1,q,2\n",
        HEAD + BODY + "Source: our own count\n",
        HEAD + ",kg,kg,kg\n" + BODY,
        HEAD + "year,1,2,3\n" + BODY,
        HEAD + "as of,2020,2020,2021\n" + BODY,
        HEAD + '"two\nlines",1,2,3\n' + BODY,
        HEAD + BODY + ",,,\n" + BODY,
        HEAD + 'p,"1,250","2,5",3\nq,4,"1,5",2\n',
        (HEAD + "北海道,1,2,3\n青森県,4,1,2\n").encode("cp932"),
    ],
)
def test_a_file_that_differs_is_read_as_on_its_own(tmp_path, odd):
    paths = saved(tmp_path, odd)
    alone, together = read_table(paths[3]).to_pandas(), read_table(paths).to_pandas()
    assert (
        together[9:-6].fillna(-1).to_numpy().tolist() == alone[list(together)].fillna(-1).to_numpy().tolist()
    )


@pytest.mark.parametrize(
    ("odd", "key"),
    [
        (HEAD + BODY + "s,1,2\n", "files.too_few_cells"),
        (HEAD + BODY + "s,1,oops,2\n", "files.not_a_number"),
        (HEAD + '"s,1,2,3\n' + BODY, "files.open_quote"),
        (HEAD + "p,1.250,2,3\nq,980,1,2\n", "files.either_way"),
        (HEAD + "p,1%,2,3\nq,4%,1,2\n", "files.units.across_files"),
        (HEAD + BODY + "\nMore\n" + HEAD + BODY, "files.stacked"),
    ],
)
def test_a_fault_in_one_file_is_refused(tmp_path, odd, key):
    found = refusal(lambda: analysed(read_table(saved(tmp_path, odd))))
    assert found.key == key
    assert "3.csv" in found


def test_digits_lost_in_later_files_are_noticed(tmp_path):
    long = "".join(f"p,1700000000000.{k}1,2,{k}\n" for k in range(3))
    paths = [save(tmp_path, HEAD + (long if k else BODY), f"{k}.csv") for k in range(5)]
    assert read_table(paths)._reader.schema.overlong == (1,)


def test_a_file_named_twice(tmp_path):
    path = save(tmp_path, HEAD + BODY)
    assert refusal(read_table, [path, f"{tmp_path}/./{path.name}"]).key == "files.named_twice"
    assert np.shape(read_table([path, save(tmp_path, HEAD + BODY, "copy.csv")]).to_pandas()) == (6, 4)
