"""What is sent ahead for a cut is what a comparison gives once the cut is there."""

from dataclasses import replace

import pytest

from frtkt_core import Settings, Study
from frtkt_core.study.cut_moves import CutMoves
from tests.support import simulated

STUDY = Study(simulated(120, 60))


@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(cuts=(12.5, 70), scale="sd"),
        Settings(cuts=(40,), previous="skill"),
        Settings(forward=0.7),
    ],
)
def test_the_figures_sent_ahead_are_the_exact_ones(settings):
    moves = CutMoves.count(STUDY.split(settings), settings)
    for number in range(len(settings.cuts)):
        rows = moves.of_cut(settings, number)
        for row in (*rows[::17], rows[-1]):
            cuts = (*settings.cuts[:number], row["at"], *settings.cuts[number + 1 :])
            exact = STUDY.compare(replace(settings, cuts=cuts))
            assert row["frt"] == pytest.approx(exact.models["frt"].rmse, abs=1e-4)
            assert row["combined"] == pytest.approx(exact.models["combined"].rmse, abs=1e-4)
            table = exact.time_table()
            assert row["answers"] == table["answers"].tolist()[: len(cuts) + 1]


def test_a_cut_has_every_whole_percentile_between_its_neighbours():
    settings = Settings(cuts=(10, 12.5, 15))
    rows = CutMoves.count(STUDY.split(settings), settings).of_cut(settings, 1)
    assert [row["at"] for row in rows] == [11, 12, 12.5, 13, 14]
