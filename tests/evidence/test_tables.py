import numpy as np
import pandas as pd
import pytest

from frtkt_core import Settings, Study, compare
from frtkt_core.evidence import TABLES, bin_names
from frtkt_core.evidence.bins import remove_cut
from frtkt_core.models.table import TableModel
from frtkt_core.study.summaries import table_cells, table_sentence, time_spread
from tests.support import changed, simulated

SETTINGS = Settings()
LOG = simulated(80)


def whole(log=LOG):
    return Study(log).split(SETTINGS).whole


def test_frt_by_result_holds_each_cells_own_share():
    fold = whole()
    bins = pd.cut(fold.previous_rank(SETTINGS), [0, 5, 50, 95, 101], right=False)
    before = LOG.answers.groupby("student")["correct"].shift()
    expected = LOG.answers["correct"].groupby([before, bins]).mean()
    assert table_cells(fold, SETTINGS, "frt_by_result")["value"].tolist() == pytest.approx(
        expected.tolist()
    )


def test_assistance_is_by_the_previous_attempts_and_hints():
    before = LOG.answers.groupby("student")[["attempts", "hints"]].shift()
    cells = table_cells(whole(), SETTINGS, "assistance").set_index("group")["value"]
    chosen = (before["attempts"] >= 3) & (before["hints"] == 1)
    assert cells["3+ attempts, 1 hint"] == pytest.approx(LOG.correct[chosen].mean())


def test_a_skill_moves_from_the_frt_table_by_its_share_of_100_more_answers():
    frt = table_cells(whole(), SETTINGS).set_index("bin")["value"]
    cells = (
        table_cells(whole(), SETTINGS, "frt_by_skill").query("group == 'Ratios'").set_index("bin")
    )
    n, residual = cells["answers"], cells["observed"] - frt
    mean = np.average(residual, weights=n)
    expected = frt + mean * n.sum() / (n.sum() + 100) + (residual - mean) * n / (n + 100)
    assert cells["value"].tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize("name", TABLES)
def test_a_control_ignores_how_long_answers_took(name):
    other = changed(LOG, np.ones(len(LOG), bool), response_time=LOG.seconds[::-1])
    fold = whole()
    first, second = (
        TableModel.fit(name, answers, fold.train, merged=True).predict(answers)
        for answers in (fold.binned(SETTINGS), whole(other).binned(SETTINGS))
    )
    assert np.array_equal(first, second)


@pytest.mark.parametrize("name", TABLES)
def test_every_table_has_a_view(name):
    cells = table_cells(whole(), SETTINGS, name)
    assert cells["answers"].sum() == len(LOG) - len(LOG.students)
    assert cells["value"].between(0, 1).all()


def test_times_in_whole_seconds_give_no_false_gaps_or_spikes():
    seconds = np.exp(np.random.default_rng(0).uniform(np.log(0.5), np.log(200), 60_000)).round()
    log = simulated(400, 150)
    spread = time_spread(
        whole(changed(log, np.ones(len(log), bool), response_time=seconds)), SETTINGS, None
    )
    heights = spread.heights.sum(axis=0)[:-1]
    assert heights == pytest.approx(np.full(len(heights), np.median(heights)), rel=0.15)


def test_a_bin_cut_by_standard_deviation_does_not_claim_a_share_of_the_answers():
    assert bin_names((50, 92), "percentile") == ["Fastest 50%", "50% to 92%", "Slowest 8%"]
    assert bin_names((50, 92), "sd") == ["Under +0.00 SD", "+0.00 to +1.41 SD", "Over +1.41 SD"]


def test_the_tables_sentence_does_not_call_the_mean_after_a_time_the_overall_one():
    settings, log = Settings(previous="skill"), simulated(200, 60)
    result = compare(log, settings)
    mean = log.correct[log.opportunity > 0].mean()
    said = table_sentence(table_cells(result.split.whole, settings), mean, settings)
    assert result.timing.fallback == pytest.approx(mean)
    assert said.endswith(f"against {mean:.0%} after any time on the same skill.")


def test_the_last_cut_stays():
    assert (remove_cut((5, 50), 5), remove_cut((50,), 50)) == ((50,), (50,))
