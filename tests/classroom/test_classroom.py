import pandas as pd
import pytest

from frtkt_core import Classroom, ClassSettings, InputError, Settings, read_log
from frtkt_core.bkt import Parameters
from frtkt_core.classroom import Aliases, action_lists
from frtkt_core.classroom.walk import explanation, walk
from frtkt_core.evidence import CutPoints
from frtkt_core.models.timing import Timing
from frtkt_core.saved.model_1 import Model1
from frtkt_core.stats.regression import Formula

TIMING = Timing((0.2, 0.6, 0.7, 0.5), 0.6, Formula(-0.1227, 0.1928, 0.9821))
MODEL = Model1(
    Settings(), {}, Parameters(), CutPoints({}, {}, (3, 20, 90)), TIMING, False
).migrated()
WORK = [
    ("Ada", "Blue", "Ratios", [1, 0, 1], 10),
    ("Ben", "Blue", "Ratios", [1] * 10, 40),
    ("Ben", "Blue", "Area", [0], 10),
    ("Cy", "Red", "Area", [0] * 10, 2),
    ("Di", "Red", "Area", [0] * 9, 30),
]
LOG = read_log(
    pd.DataFrame(WORK, columns=["student", "class", "skill", "correct", "seconds"]).explode(
        "correct"
    )
)
ROOM = Classroom.of(LOG, MODEL)


def test_mastery_is_after_the_last_answer_and_apart_from_the_chance_of_being_right():
    ada = ROOM.mastery.iloc[0]
    assert ada["mastery"] == pytest.approx(0.931996, abs=1e-6)
    assert ada["next_correct"] == pytest.approx(0.931996 * 0.9 + 0.068004 * 0.1, abs=1e-6)
    assert ROOM.history("Ada")["next_correct"].tolist() == pytest.approx(
        [0.828, 0.560930, 0.845597], abs=1e-6
    )


def test_a_skill_with_no_answers_is_not_started_and_thin_estimates_are_marked():
    grid = ROOM.grid(["Ada", "Ben"], ["Area", "Ratios"])
    assert grid["band"].tolist() == ["Not started", "Nearly", "Needs help", "Mastered"]
    assert grid["mastery"].isna().tolist() == [True, False, False, False]
    assert grid["few_answers"].tolist() == [False, False, True, False]
    assert ROOM.by_skill().loc["Area"].tolist() == [1, 3, 0, 0]


def test_thresholds_move_the_bands_and_must_be_in_order():
    assert Classroom.of(LOG, MODEL, ClassSettings(mastered=0.9)).mastery["band"][0] == "Mastered"
    with pytest.raises(InputError, match="below"):
        ClassSettings(mastered=0.6)


def test_filters():
    assert set(ROOM.only(["Red"]).students) == {"Cy", "Di"}
    assert "None of these" in ROOM.only(["Red"], ["Ratios"]).sentences[0]
    assert ROOM.sentences[0] == "3 students could use help with “Area”."


def test_each_list_follows_its_rule():
    found = {each.title: each.rows.iloc[:, 0].tolist() for each in action_lists(ROOM)}
    assert found == {
        "Skills to reteach": ["Area"],
        "Stuck": ["Cy"],
        "Rushing": ["Cy"],
        "Right but slow": ["Ben"],
    }


def test_without_times_the_lists_that_need_them_say_so():
    room = Classroom.of(read_log(LOG.answers.drop(columns="response_time")), MODEL)
    assert ["needs response times" in each.rule for each in action_lists(room)] == [0, 0, 1, 1]


def test_aliases_give_away_neither_a_name_nor_its_place_in_the_alphabet():
    names = [f"Name {i:03}" for i in range(100)]
    aliases = Aliases(names)
    hidden = aliases.table(pd.DataFrame({"student": pd.Categorical(names), "place": range(100)}))
    assert "Name" not in hidden.to_csv()
    assert abs(hidden["place"].corr(pd.Series(range(100)))) < 0.6
    assert hidden.set_index("place")["student"][7] == aliases.name("Name 007")


def test_the_walk_gives_the_worked_values_and_uses_the_previous_time():
    steps = walk(Parameters(), [(1, "very fast"), (0, "slow")], TIMING, (5, 50, 95))
    assert steps["kt"].tolist() == pytest.approx([0.5, 0.828, 0.560930], abs=1e-6)
    assert steps["frt"].tolist() == [0.6, 0.2, 0.7]
    assert steps["combined"][1] == pytest.approx(-0.1227 + 0.1928 * 0.2 + 0.9821 * 0.828)


@pytest.mark.parametrize(
    ("parameters", "why"),
    [(Parameters(0.05, 0.3), "learning"), (Parameters(guess=0.7, slip=0.6), "degenerate")],
)
def test_a_rise_after_a_mistake_is_explained(parameters, why):
    steps = walk(parameters, [(0, "slow")], TIMING, (5, 50, 95))
    assert why in explanation(steps, parameters)[1]
