import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frtkt_core import (
    BktSettings,
    Classroom,
    ClassSettings,
    InputError,
    ReadOptions,
    Settings,
    Study,
    Tracker,
    fit_model,
    load_model,
    read_log,
)
from frtkt_core.bkt import Parameters
from frtkt_core.classroom import BANDS, Aliases, TrackRecord, action_lists, wording
from frtkt_core.evidence import CutPoints
from frtkt_core.log import Log
from frtkt_core.saved.model_1 import Model1
from tests.classroom.test_walk import TIMING
from tests.support import ROOT, case, changed, from_sequences, simulated

SKILLS = dict.fromkeys(("Ratios", "Area"), Parameters())
MODEL = Model1(
    Settings(), SKILLS, Parameters(), CutPoints({}, {}, (3, 20, 90)), TIMING, False
).migrated()
WORK = [
    ("Ada", "Blue", "Ratios", [1, 0, 1], 10),
    ("Ben", "Blue", "Ratios", [1] * 10, 40),
    ("Ben", "Blue", "Area", [0], 10),
    ("Cy", "Red", "Area", [0] * 10, 2),
    ("Di", "Red", "Area", [0] * 9, 30),
]
ROWS = pd.DataFrame(WORK, columns=["student", "class", "skill", "correct", "seconds"])
ROWS = ROWS.explode("correct", ignore_index=True)
LOG = read_log(ROWS.assign(seconds=ROWS["seconds"] + ROWS.index / 100))  # each time is its own
ROOM = Classroom.of(LOG, MODEL)


LOADED = [fit_model(simulated(seed=9)), load_model(ROOT / "tests" / "saved" / "model-1.json")]


def own_room(log, **bkt):
    return Classroom.of(log, fit_model(log, Settings(bkt=BktSettings(**bkt))))


def lists_of(room):
    return {each.title: each for each in action_lists(room)}


def test_a_model_without_ratings_gives_knowledge_tracings_chance():
    ada = ROOM.mastery.iloc[0]
    assert (ada["right"], ada["answers"]) == (2, 3)
    assert ada["mastery"] == pytest.approx(0.931996, abs=1e-6)
    assert ada["chance"] == pytest.approx(0.931996 * 0.9 + 0.068004 * 0.1, abs=1e-6)
    assert ROOM.history("Ada", "Ratios")["chance"].tolist() == pytest.approx(
        [0.828, 0.560930, 0.845597], abs=1e-6
    )


def test_the_chance_leaves_out_form_and_problem_memory_and_is_calibrated():
    tracker = Tracker(load_model(ROOT / "tests" / "saved" / "model-2.json"))
    tracker.update("a", "Ratios", True, "p1")
    logit = 0.4 + 0.2 * np.log(2) - 0.4 + 0.5 * (0.5 + 0.3)
    expected = 1 / (1 + np.exp(-(0.1 + 0.9 * logit + 0.05 * np.log(2))))
    assert tracker.standing("a")["chance"][0] == pytest.approx(expected)


@settings(max_examples=40)
@given(
    st.integers(1, 30),
    st.integers(1, 25),
    st.integers(0, 999),
    st.integers(0, 3),
    st.floats(0.1, 0.6),
)
def test_no_band_contradicts_the_rules(students, each, seed, kind, low):
    log = simulated(students, each, skills=4, seed=seed, ability=1.5)
    log = Log.of(log.answers.drop(columns="timestamp"))
    model = LOADED[kind] if kind < 2 else fit_model(log, Settings(bkt=BktSettings(forget=kind > 2)))
    if kind == 1:
        log = read_log(
            log.answers.assign(skill="Ratios"),
            ReadOptions(accept=("none-right", "one-each"), attempt_rows=False),
        )
    room = Classroom.of(log, model, ClassSettings(help_chance=low, mastered_chance=low + 0.3))
    results = log.answers.groupby(["student", "skill"])["correct"].agg(list)
    assert len(results) == len(room.mastery)
    for cell, reason in zip(
        room.cells.itertuples(), wording.reasons(room.cells, room), strict=True
    ):
        own = results[cell.student, cell.skill]
        share = np.mean(own[-5:])
        if len(own) < 3:
            band = "Too early to say"
        elif room.by_marks:
            bands = ["Needs help", "Getting there", "Mastered"]
            band = bands[np.digitize(np.mean(own), [low, low + 0.3])]
        elif share < 0.4 or (cell.chance < low and share < 0.6):
            band = "Needs help"
        elif share >= 0.8 and (cell.chance >= low + 0.3 or (len(own) >= 5 and all(own))):
            band = "Mastered"
        else:
            band = "Getting there"
        assert (cell.band, cell.right, cell.answers) == (band, sum(own), len(own))
        assert 0 < cell.chance < 1
        assert reason.startswith(f"{band}: ")
    needy = set(room.mastery.query("band == 'Needs help'")["student"])
    listed = lists_of(room)["Who to help"]
    assert needy <= set(listed.rows["student"])
    assert room.by_marks or students >= 10
    assert wording.finding(room)[0]


@pytest.mark.parametrize("forget", [False, True])
@pytest.mark.parametrize(("name", "share"), [("three-each", "26%"), ("five-each", "18%")])
def test_a_quiz_agrees_with_its_counts(name, share, forget):
    room = own_room(case(f"class/{name}.csv"), forget=forget)
    table, lists = room.mastery, lists_of(room)
    assert (
        wording.finding(room)[0] == f"Reteach “Fractions” first: {share} of its answers are right."
    )
    assert (
        lists["Skills to reteach"].rows["skill"][0]
        == lists["Groups"].rows["skill"][0]
        == "Fractions"
    )
    assert lists["Who to help"].rows["student"][0] == "Pupil 24"
    assert set(table.query("student == 'Pupil 01'")["band"]) == {"Mastered"}
    assert set(table.query("right == 0")["band"]) == {"Needs help"}
    assert "Mastered" not in set(table.query("2 * right < answers")["band"])
    rank = table["band"].map(BANDS.index).astype(int).groupby([table["skill"], table["right"]])
    assert (rank.min() >= rank.max().groupby("skill").shift(fill_value=0)).all()
    assert table.groupby("skill")["right"].sum()[room.skills].is_monotonic_increasing


def test_questions_that_get_harder_do_not_pull_the_chance_down():
    log = case("class/easy-to-hard.csv")
    assert own_room(log).mastery["chance"].mean() == pytest.approx(log.correct.mean(), abs=0.05)


def test_a_student_with_nothing_right_is_listed_even_if_each_skill_is_too_early():
    log = case("class/three-each.csv")
    lists = lists_of(own_room(log.where(log.opportunity < 2)))
    assert lists["Who to help"].rows["student"][0] == "Pupil 24"
    assert not lists["Skills to reteach"].known


def test_thresholds_must_be_in_order():
    with pytest.raises(InputError, match="between 0 and 1"):
        ClassSettings(mastered=95)
    with pytest.raises(InputError, match="below"):
        ClassSettings(mastered_chance=0.4)


def test_filters():
    assert set(ROOM.only(["Red"]).students) == {"Cy", "Di"}
    assert "None of these" in wording.finding(ROOM.only(["Red"], ["Ratios"]))[0]
    assert ROOM.by_skill.loc["Area", list(BANDS)].tolist() == [1, 1, 2, 0, 0]
    with pytest.raises(InputError, match='"Blue", "Red"'):
        ROOM.only("Green")


def test_each_list_follows_its_rule():
    assert {title: each.rows.iloc[:, 0].tolist() for title, each in lists_of(ROOM).items()} == {
        "Who to help": ["Cy", "Di"],
        "Groups": ["Area"],
        "Skills to reteach": ["Area"],
        "Worth reviewing": [],
        "Stuck": ["Cy"],
        "Rushing": ["Cy"],
        "Right but slow": ["Ben"],
    }
    assert lists_of(ROOM)["Groups"].rows["students"][0] == [("Cy", 0, 10), ("Di", 0, 9)]


def test_without_times_the_lists_that_need_them_say_so():
    room = Classroom.of(read_log(LOG.answers.drop(columns="response_time")), MODEL)
    unknown = [each for each in action_lists(room) if not each.known][1:]
    assert [each.title for each in unknown] == ["Rushing", "Right but slow"]
    assert all("needs response times" in each.rule for each in unknown)


def test_a_model_that_knows_few_of_the_skills_is_not_applied_silently():
    with pytest.warns(UserWarning, match="knows few"):
        Classroom.of(case("class/three-each.csv"), MODEL)


def test_the_track_record_sets_each_cut_beside_the_next_answer():
    log = from_sequences([[1] * 8 + [0, 1]] * 10 + [[0] * 6 + [1] * 4] * 10, "Ratios")
    record = TrackRecord.of(MODEL, log)  # cut after 4, 6 and 8 answers
    assert record.figures(ClassSettings())["share"].to_dict() == pytest.approx({"Mastered": 2 / 3})
    assert "67% of those called Mastered got" in wording.track_record(record, ClassSettings())
    fewer = TrackRecord.of(MODEL, log.where(log.student > 0))
    assert wording.track_record(fewer, ClassSettings()) == ""


@pytest.mark.slow
def test_no_held_out_student_reaches_the_fit_that_judges_another():
    log, two = simulated(30), Settings(folds=2)
    first, *others = np.flatnonzero(Study(log).split(two).folds[0].held_out)
    flipped = changed(log, np.isin(log.student, others), correct=1 - log.correct)
    before, after = (
        TrackRecord.by_folds(Study(each), two)
        .checks.set_index("student")
        .loc[[log.students[first]]]
        for each in (log, flipped)
    )
    assert before.equals(after)


def test_aliases_give_away_neither_a_name_nor_its_place_in_the_alphabet():
    names = [f"Name {i:03}" for i in range(100)]
    aliases = Aliases(names)
    hidden = aliases.table(pd.DataFrame({"student": pd.Categorical(names), "place": range(100)}))
    assert "Name" not in hidden.to_csv()
    assert abs(hidden["place"].corr(pd.Series(range(100)))) < 0.6
    assert hidden.set_index("place")["student"][7] == aliases.name("Name 007")
