import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alo.data.tables import csv_text, parse_table, read_table
from alo.errors import UserError
from tests.alo.data.support import awkward_text, awkward_words, seeded
from tests.spreadsheets import write_csv

COLUMNS = ("question", "answer")


def cells(table):
    return [tuple(row.cells.values()) for row in table.rows]


@seeded
@given(
    rows=st.lists(st.tuples(awkward_words.map("Q{}".format), awkward_text.map(" {}".format))),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from(["", "\n\n", "Week 3; questions, all\r\n", 'A "title\n', "sep=;\n"]),
)
def test_any_cell_reads_back_however_the_table_is_saved(rows, separator, quoting, above):
    output = io.StringIO()
    csv.writer(output, delimiter=separator, quoting=quoting).writerows([COLUMNS, *rows])
    assert cells(parse_table(above + output.getvalue(), COLUMNS)) == rows


@seeded
@given(st.lists(st.tuples(awkward_words, awkward_text)))
def test_an_export_reads_back_unchanged(tmp_path, rows):
    write_csv(tmp_path / "out.csv", COLUMNS, rows)
    assert cells(read_table(tmp_path / "out.csv", COLUMNS)) == rows


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "'=1"])
def test_a_formula_is_exported_as_text(cell):
    assert list(csv.reader(io.StringIO(csv_text([cell], [[cell]])))) == [["'" + cell]] * 2


def test_numbers_and_markup_are_exported_as_typed():
    row = {"a": -1.5, "b": "-2", "c": "<script>$x$", "d": None}
    assert csv_text(list(row), [row]) == "a,b,c,d\r\n-1.5,-2,<script>$x$,\r\n"


def test_rows_know_their_line_in_the_file():
    table = parse_table('Title\nquestion,answer\n"a\nb",c\n\nd,e\n', COLUMNS)
    assert [row.line for row in table.rows] == [3, 6]


def test_only_columns_with_a_heading_count_towards_the_limit():
    empty, named = "," * 16_382, "".join(f",c{n}" for n in range(499))
    assert cells(parse_table(f",question,answer{empty}\n,q,a\n,r", COLUMNS)) == [
        ("q", "a"),
        ("r", ""),
    ]
    with pytest.raises(UserError, match="over 500 columns"):
        parse_table(f"question,answer{named}\nq,a", COLUMNS)


def test_a_cell_may_be_very_long():
    assert cells(parse_table("question,answer\nq," + "a" * 200_000, COLUMNS))[0][1] == "a" * 200_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "is empty"),
        ("question,reply\na,b", "no column named answer"),
        ("question,answer,Answer\na,b,c", "2 columns for “answer”"),
        ("question,answer\na,b\nrye, oats,c", "line 3: 3 cells under 2 columns"),
        ('question,answer\n"open,b\nc,d', "line 2: a quoted cell"),
        ("question,answer\n" + "a,b\n" * 3, "over 2 rows"),
    ],
)
def test_a_table_that_is_unclear_names_the_cause(text, message):
    with pytest.raises(UserError, match=message):
        parse_table(text, COLUMNS, max_rows=2)
