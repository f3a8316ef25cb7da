"""One table reads alike in every format, and a doubtful one is refused with its place."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logicgen.errors import UsageError
from logicgen.tables import csv_rows, read_table

ROWS = [{"id": "a", "my_text": "0,5"}, {"id": "b", "my_text": "Zoë\nsings"}]


def read(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return list(read_table(tmp_path / name, ["id"]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", 'id,my_text\na,"0,5"\nb,"Zoë\nsings"'),
        ("t.CSV", 'Results\r\n;\r\n ID ;My Text\r\na;0,5\r\n\r\nb;"Zoë\r\nsings"\r\n;\r\n'),
        ("t.csv", 'sep=;\n;id;my-text\n0;a;0,5\n;id;my-text\n0;b;"Zoë\nsings"\n'),
        ("t.txt", 'id\tmy_text\na\t0,5\nb\t"Zoë\nsings"\n'),
        ("t.jsonl", "\n\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)),
        ("t.json", json.dumps(ROWS, indent=2)),
        ("t.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name, text, encoding):
    assert [record.fields for record in read(tmp_path, name, text, encoding)] == ROWS


def test_parquet_is_read(tmp_path):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "t.parquet")
    assert [record.fields for record in read_table(tmp_path / "t.parquet", ["id"])] == ROWS


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("t.csv", 'id,x\n"a\nb",1\n\nc,2', "line 5"),
        ("t.jsonl", '{\n"id": 1}\n\n{"id": 2}', "line 4"),
        ("t.json", '[{"id": 1}, {"id": 2}]', "item 2"),
    ],
)
def test_a_record_knows_where_it_starts(tmp_path, name, text, place):
    assert read(tmp_path, name, text)[-1].place.endswith(f"{name}, {place}")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "a,1\nb,2\n", "starts with 'a, 1'. It needs a header with id"),
        ("t.csv", 'id,x\nc,"d\ne,f\n', "line 2.*never closed"),
        ("t.csv", "id,x\na,yes\nb,yes, or no\n", "line 3 has more cells"),
        ("t.csv", "id,x,X\na,1,2\n", "two columns are named 'x'"),
        ("t.jsonl", '{"id": 1}\n{"id": \n{"id": 3}', "line 2: .*not JSON"),
        ("t.json", '["a"]', "item 1 is not a JSON object"),
        ("t.parquet", "id\n", "as Parquet"),
        ("t.jsonl.gz", "", "unpack it"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, name, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, name, text)


def test_a_cell_may_be_longer_than_the_csv_modules_limit(tmp_path):
    assert len(read(tmp_path, "t.csv", "id,x\na," + "x" * 300_000)[0].fields["x"]) == 300_000


@given(
    st.lists(st.tuples(*[st.text('ab,;\t|"\n ').map("x{}y".format)] * 2), max_size=5),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_under_a_header_is_read_back(rows, delimiter):
    rows = [("id", "text"), *rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    assert list(map(tuple, csv_rows(text.getvalue(), "f").values())) == rows
