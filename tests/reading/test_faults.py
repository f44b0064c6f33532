import gzip
import tracemalloc

import pandas as pd
import pytest

from frtkt_core import InputError, Question, read_log
from frtkt_core.reading.formats import limits
from tests.support import read

HEADER = "student,skill,correct\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty. Export it again"),
        (HEADER, "header but no rows of data. Export"),
        ("student,skill,mark\na,S,1\n", "no column named .correct.*columns=.*mark"),
        ("studnt,skill,correct\na,S,1\n", "no column named .student"),
        ("student,user,skill,correct\na,b,S,1\n", '"student", "user" could each be'),
        ("student,skill,correct,correct\na,S,1,0\n", '2 columns named "correct"'),
        ("student,skill,correct,time\na,S,1,12\n", "how long each answer took, or when"),
        (
            "student,skill,correct,rt\na,S,1,slow\na,S,1,quick\n",
            'row 2, column "rt": "slow" is not a duration',
        ),
        ("student,skill,correct,date\na,S,1,Monday\n", "cannot be read as a date"),
        (HEADER + "Ann,S,1\nann,S,0\n", "ignore_case=True .likely. or ignore_case=False"),
        (HEADER + "a,S,80\na,S,100\na,S,0\n", 'correct_value="100" or'),
        (HEADER + "a,S,1,9\na,S,0,8\n", "header has one cell fewer"),
        (HEADER + "a,,1\n", "No answers are left.*No skill: 1 row"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "binary file.*Give a CSV"),
        (gzip.compress(HEADER.encode() * 99, mtime=0)[:30], "cannot be opened"),
        (b"PAR1 and no more", "cannot be read as a whole Parquet file"),
        (pd.DataFrame().to_parquet(), "has no columns"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_fault_is_named_with_its_remedy(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_log(tmp_path / "absent.csv")


def test_losing_most_rows_stops_the_reading_until_it_is_accepted():
    text = HEADER + "a,S,1\n" + "a,,1\n" * 3
    with pytest.raises(Question, match=r"Most rows would be lost.*No skill: 3 rows \(3, 4, 5\)"):
        read(text)
    assert read(text, accept_losses=True).audit.excluded == {"no_skill": 3}


def test_too_many_rows_or_columns_are_refused(monkeypatch):
    with pytest.raises(InputError, match="2,000 columns"):
        read(HEADER.strip() + ",x" * 2000 + "\na,S,1\n")
    monkeypatch.setattr(limits, "ROWS", 2)
    frame = pd.DataFrame({"student": list("abc"), "skill": "S", "correct": 1})
    for content in (frame.to_csv(), frame.to_parquet()):
        with pytest.raises(InputError, match="limit of 2 rows"):
            read(content)


def test_an_archive_past_the_limit_is_refused_without_being_held(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 50 * 2**20)
    archive = gzip.compress(b"x" * 2**20) * 200
    tracemalloc.start()
    with pytest.raises(InputError, match="bytes unpacked"):
        read(archive)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * 2**20
