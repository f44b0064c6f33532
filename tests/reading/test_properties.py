import csv
import io
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from frtkt_core import InputError, read_log, write_log
from frtkt_core.log.export import clean_table, csv_download
from frtkt_core.reading import Upload
from frtkt_core.report.excluded import excluded_rows
from tests.reading.test_formats import SAVED
from tests.support import CASES, case, read, simulated

CELLS = {
    "student": ["a", "b", "007", "=x", ""],
    "skill": ["S", "T", "S~~T", "'=1", "noskill", ""],
    "correct": ["1", "0", "1", "0", "0.5", "yes", ""],
    "problem": ["p", "q", ""],
    "response_time": ["3", "12.5", "0", "-1", "00:01:23", ""],
    "timestamp": ["2026-03-13 10:00:00", "2026-03-14 09:00:00", ""],
    "order_id": ["1", "2", "3", ""],
    "attempts": ["1", "1", "2", "3", ""],
    "hints": ["0", "2", ""],
    "class": ["7B", ""],
}
ODD = ["1e999", "nan", "-0", "9" * 30, "31/02/2026", "0001-01-01", "25:61", "1,2,3", "٣", '"', "\n"]


@st.composite
def tables(draw, odd=None):
    names = [*list(CELLS)[:3], *draw(st.lists(st.sampled_from(list(CELLS)[3:]), unique=True))]
    cells = [st.sampled_from(CELLS[name]) for name in names]
    row = st.tuples(*(cells if odd is None else [st.one_of(each, each, odd) for each in cells]))
    rows, text = draw(st.lists(row, min_size=1, max_size=12)), io.StringIO()
    csv.writer(text).writerows([names, *rows])
    return text.getvalue(), rows


def read_or_skip(text):
    with suppress(InputError):
        return read(text, accept_losses=True)
    return assume(False)


@given(tables())
def test_rows_read_equal_answers_plus_exclusions(table):
    text, rows = table
    facts = read_or_skip(text).summary()
    assert (
        sum(map(any, rows))
        == facts["rows_read"]
        == facts["answers"] + sum(facts["excluded"].values())
    )


@settings(max_examples=50)
@given(tables())
def test_our_own_export_reads_back_as_the_same_log(table):
    log = read_or_skip(table[0])
    again = read(csv_download(clean_table(log)))
    assert again.answers.to_csv() == log.answers.to_csv()
    assert not again.audit.excluded


def assert_a_log_or_our_own_error(content):
    try:
        log = read(content)
    except InputError as error:
        assert str(error)
    else:
        assert log.audit.rows_read == len(log) + sum(log.audit.excluded.values())


@given(tables(st.text(max_size=6) | st.sampled_from(ODD)))
def test_any_cells(table):
    assert_a_log_or_our_own_error(table[0])


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                "Name",
                "ID",
                "Date",
                "Q1",
                "Q2 /2",
                "Area Q3",
                "RT_1",
                "1",
                "2",
                "Total",
                "101: x",
                "",
            ]
        ),
        min_size=2,
        max_size=6,
    ),
    st.lists(
        st.lists(
            st.sampled_from(
                ["Al", "Max", "Key", "Out of", "Total", "1", "0", "2", "✓", "x", "", "", *ODD[:8]]
            ),
            max_size=7,
        ),
        max_size=6,
    ),
)
def test_any_wide_table(header, rows):
    assert_a_log_or_our_own_error("\n".join(map(",".join, [header, *rows])))


@given(st.binary(max_size=200))
def test_any_bytes(content):
    assert_a_log_or_our_own_error(content)


@given(st.sampled_from(list(SAVED)), st.floats(0, 1), st.binary(max_size=4), st.integers(0, 4))
def test_any_damage_to_a_good_file(way, place, put, cut):
    content = SAVED[way].encode() if isinstance(SAVED[way], str) else SAVED[way]
    at = int(place * len(content))
    assert_a_log_or_our_own_error(content[:at] + put + content[at + cut :])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_written_log_keeps_its_names_and_its_label_as_simulated(tmp_path, suffix):
    for log in (case("names.csv"), simulated(3)):
        write_log(log, tmp_path / f"log.{suffix}")
        again = read_log(tmp_path / f"log.{suffix}")
        assert (again.answers.to_csv(), again.simulated) == (log.answers.to_csv(), log.simulated)


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-2+3", "@SUM(A1)"])
def test_a_download_holds_no_formula(name):
    log = read(f"student,skill,correct\n{name},{name},1\n")
    _, row = csv.reader(io.StringIO(csv_download(clean_table(log)).decode("utf-8-sig")))
    assert row[:2] == [f"'{name}"] * 2


def test_the_rows_left_out_come_with_their_numbers_and_cells():
    lines = (CASES / "multi-skill.csv").read_text().splitlines()
    source = Upload("log.csv", "\n".join(["A title", *lines]).encode())
    rows = excluded_rows(read_log(source).audit, source)
    assert [",".join(row) for row in rows.iloc[:, 3:].to_numpy()] == [
        lines[number - 2] for number in rows["source_row"]
    ]
    assert len(rows) == 4


LINES = {
    "answer": ["a,S,1,x", "b,T,0,", "a,T,1", ' b , S , 0 ,"x, y"', 'c,S,1,5" long'],
    "other": [
        "student,skill,correct,note",
        ",,,only a note",
        "Total,,3,",
        "a,S,1,x,y",
        "a,S,?,",
        "words",
    ],
    "empty": ["", ",,,", "  "],
    "trouble": [
        'a,S,1,"open',
        'a,S,0,shut"',
        "student,skill,correct,note,rt",
        "skill,student,correct,note",
    ],
}


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["Term 2", "Class,7B", "", 'Ms "Lee', "z,S,1,x"]), max_size=3),
    st.lists(
        st.sampled_from(
            [*LINES["answer"] * 4, *LINES["other"], *LINES["empty"], *LINES["trouble"]]
        ),
        max_size=12,
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(",;\t"),
)
def test_every_line_is_an_answer_an_exclusion_a_header_or_a_listed_title(above, below, end, mark):
    lines = [*above, "student,skill,correct,note", *below]
    log = read_or_skip(end.join(lines).replace(",", mark))
    (file,) = log.audit.inputs
    answers, excluded = log.sources["source_row"], excluded_rows(log.audit)["source_row"]
    accounted = sorted([*file.title_rows, file.first_row - 1, *answers, *excluded])
    assert accounted == [number for number, line in enumerate(lines, 1) if line.strip(", ")]
    assert {n for n, line in enumerate(lines, 1) if line in [*LINES["answer"], "z,S,1,x"]} <= set(
        answers
    )
