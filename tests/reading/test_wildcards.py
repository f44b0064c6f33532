"""A * in a column's name matches as it does in a file's."""

import pytest

from frtkt_core.reading.vocabulary import matching
from tests.support import read

HEADER = ["student", "S", "S_algebra", "s 2", "S-3", "score", "Q1 [5]", "Why?", "Mean %", "Q*"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("S_*", ["S_algebra", "s 2", "S-3"]),
        ("sc*", ["score"]),
        ("*_algebra", ["S_algebra"]),
        ("*_t", []),
        ("*%", ["Mean %"]),
        ("*?", ["Why?"]),
        ("*[5]", ["Q1 [5]"]),
        ("Q*", ["Q*"]),
    ],
)
def test_a_pattern_finds_the_columns_of_scores(pattern, expected):
    assert [HEADER[index] for index in matching(pattern, HEADER)] == expected


def test_a_pattern_finds_the_questions_of_a_mark_book():
    log = read("Name,Q,Q_1,Q_2,Quiet\nAl,1,1,0,1\nBo,0,0,1,1\n", questions="Q_*")
    assert list(log.problems) == ["log Q_1", "log Q_2"]
