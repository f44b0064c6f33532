from dataclasses import replace

import pytest

from frtkt_core import InputError, ReadOptions, ScoreSettings, Settings
from frtkt_core.logs import Upload
from frtkt_core.saved import Setup
from frtkt_core.workspace.files import DEMO_SCORES, Files
from frtkt_core.workspace.shelf import Keeping, Shelf
from frtkt_core.workspace.work import Work

FIRST, SECOND, TEST, SCORES = (Upload(name, name.encode() * 100) for name in "abcd")
OWN = Work().with_files(Files((FIRST,), (TEST,))).with_scores(SCORES).with_setting("study.folds", 3)
LOADED = Setup(ReadOptions(columns={"student": "Kid"}), Settings(folds=2), ScoreSettings("MCAS"))


def test_the_demo_has_scores_that_no_log_inherits_and_that_come_back():
    assert Work().setup.scores == DEMO_SCORES and len(Work().scores_in_use) == 400
    own = Work().with_files(Files((FIRST,)))
    assert (own.scores_in_use, own.setup.scores) == (None, ScoreSettings())
    assert Work().with_scores(SCORES).with_scores(None).setup.scores == DEMO_SCORES


def test_reading_a_log_again_keeps_its_scores_and_another_log_can_be_undone():
    assert OWN.with_files(OWN.files.answered({"time_unit": "ms"})).scores is SCORES
    other = OWN.with_files(Files((SECOND,)), "a")
    assert (other.scores, other.files.test, other.setup.study.folds) == (None, (), 3)
    name, back = other.replaced
    assert (name, back.scores, back.files.test) == ("a", SCORES, (TEST,))
    assert other.size == 400
    assert other.with_files(Files((Upload("e", b""),)), "b").size == 100  # one step back, no more
    assert other.with_files(Files()).size == 0


def test_settings_loaded_on_the_demo_wait_with_their_reading_and_scores():
    work = Work().with_setup(LOADED)
    assert (work.setup.study.folds, work.setup.scores) == (2, DEMO_SCORES)
    own = work.with_files(Files((FIRST,), (), work.next_options))
    assert own.setup == LOADED and own.next_options == ReadOptions()
    assert work.without_waiting().next_options == ReadOptions()


def test_a_refused_change_leaves_the_work_as_it_was():
    for change in (lambda: OWN.with_setting("study.folds", 1), lambda: OWN.with_model(FIRST)):
        with pytest.raises(InputError):
            change()
    assert (OWN.setup.study.folds, OWN.model) == (3, None)


def test_only_a_change_after_the_first_result_is_marked():
    chosen = OWN.setup.study
    seen = OWN.having_seen(chosen).having_seen(Settings())
    assert not OWN.judged(Settings(seed=1)).after_looking
    assert not seen.judged(replace(chosen, models="ratings")).after_looking
    assert seen.judged(replace(chosen, seed=1)).after_looking
    assert seen.with_files(OWN.files.answered({"attempt_rows": True})).judged(chosen).after_looking
    assert (
        not seen.with_files(OWN.files.answered({"keep": ("School",)})).judged(chosen).after_looking
    )
    assert not seen.with_files(Files((SECOND,))).judged(replace(chosen, seed=1)).after_looking


def test_eight_who_leave_stay_within_the_budget_and_go_when_their_time_is_up():
    now = [8.0]
    shelf = Shelf(Keeping(hours=1, megabytes=10), lambda: now[0])
    for number in range(8):
        shelf.put(f"tab {number}", number, 3_000_000, since=number)
    shelf.put("too large", 9, 11_000_000, since=8)
    assert [shelf.take(key) for key in ("tab 4", "tab 5", "tab 5", "too large")] == [
        None,
        5,
        None,
        None,
    ]
    now[0] = 3606.5
    assert (shelf.take("tab 6"), shelf.take("tab 7")) == (None, 7)


def test_the_time_and_the_budget_come_from_the_environment():
    assert Keeping.from_environment({"FRTKT_KEEP_HOURS": " 0.5"}) == Keeping(0.5, 2000)
    with pytest.raises(InputError, match="FRTKT_KEEP_MB"):
        Keeping.from_environment({"FRTKT_KEEP_MB": "2 GB"})
