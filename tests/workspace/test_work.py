import random
import typing
from contextlib import suppress
from dataclasses import fields, replace

import pytest

from frtkt_core import BktSettings, InputError, ReadOptions, ScoreSettings, Settings
from frtkt_core.bkt import Given
from frtkt_core.log.export import clean_table
from frtkt_core.proficiency.scores import read_scores
from frtkt_core.reading import Upload
from frtkt_core.saved import Setup
from frtkt_core.study.groups import groups_of
from frtkt_core.workspace import work as work_module
from frtkt_core.workspace.files import Files
from frtkt_core.workspace.idle_work import Retention
from frtkt_core.workspace.log_settings import WORDS
from frtkt_core.workspace.project import open_project, project_bytes
from frtkt_core.workspace.scores_file import DEMO_SCORES
from frtkt_core.workspace.trials import trials_table
from frtkt_core.workspace.work import Work
from tests.support import simulated
from tests.workspace.desk import Desk


def upload(name, table):
    return Upload(name, table.to_csv(index=False).encode())


ROWS = clean_table(simulated(30, 12)).drop(columns=["frtkt_answer", "timestamp"])
PLAIN = ROWS[["student", "skill", "problem", "correct", "response_time"]]
STUDENTS, SKILL = ROWS[["student"]].drop_duplicates(), ROWS["skill"][0]
CLASSES = upload("classes.csv", PLAIN.assign(**{"class": ROWS["class"]}))
NO_CLASS = upload("no-class.csv", PLAIN)
UNTIMED = upload("untimed.csv", PLAIN.drop(columns="response_time").assign(skill="Other"))
TEST = upload("test.csv", PLAIN[:120].assign(student=PLAIN["student"].astype(str) + "t", room="r"))
ARMS = upload("arms.csv", STUDENTS.assign(arm=["Control", "control", "Treated"] * 10))
TOPICS = upload("topics.csv", ROWS[["problem"]].drop_duplicates().assign(skill="All one"))
SCORES = upload("scores.csv", STUDENTS.assign(mcas=range(30), next=range(30, 0, -1)))
OTHER_SCORES = upload("other.csv", STUDENTS.assign(mcas=range(100, 130)))
LOADED = Setup(
    ReadOptions(time_unit="s"), Settings(folds=2, by="class"), ScoreSettings("mcas", maximum=50)
)


def test_every_setting_that_can_hold_a_name_belongs_to_the_log():
    def can_hold_a_name(kind):
        inner = typing.get_args(kind) if typing.get_origin(kind) is not typing.Literal else ()
        return kind in (str, Given) or any(map(can_hold_a_name, inner))

    named = {
        f.name for kind in (Settings, BktSettings) for f in fields(kind) if can_hold_a_name(f.type)
    }
    assert named - set(WORDS) == {"models"}


def test_settings_that_name_a_log_go_with_it_and_the_users_own_stay():
    bkt = BktSettings(prior_by="class", fixed={"learn": 0.2, "slip": {SKILL: 0.1}})
    own = Settings(folds=3, by="class", folds_by="class", bkt=bkt)
    desk = Desk().open(Files((CLASSES,))).set("study", own).open(Files((NO_CLASS,)))
    assert desk.work.setup.study == Settings(folds=3, bkt=BktSettings(fixed={"learn": 0.2}))
    assert desk.cleared[:2] == ('results by "class"', 'folds that keep together "class"')
    assert desk.undo().work.setup.study == own


def test_a_setting_that_the_log_cannot_support_is_refused_or_cleared():
    desk = Desk().set("study", Settings().with_paper_protocol()).open(Files((NO_CLASS,)))
    assert desk.work.setup.study == Settings(bkt=BktSettings.paper())
    for path, value in (("study.by", "class"), ("study.min_students", 50), ("study.folds", 1)):
        with pytest.raises(InputError):
            desk.set(path, value)


def test_a_side_table_takes_its_columns_settings_and_options_with_it():
    desk = Desk().open(Files((NO_CLASS,), joined=(ARMS,), options=ReadOptions(keep="arm")))
    desk.set("study.by", ("arm", "skill")).set("study.folds_by", "arm")
    assert desk.look().by("arm")["students"].tolist() == [20, 10]
    desk.change(desk.work.files.without_side_table(0))
    assert desk.work.setup == Setup(study=Settings(by="skill"))
    assert desk.undo().work.setup.study.folds_by == "arm"


def test_scores_settings_belong_to_their_file_and_the_demo_has_its_own():
    desk = Desk().set("scores.margin", 0.1).do(Work.with_scores, SCORES)
    assert desk.work.setup.scores == ScoreSettings(margin=0.1)
    desk.set("scores.test", "mcas").set("scores.later", "next").set("scores.maximum", 40)
    assert desk.do(Work.with_scores, OTHER_SCORES).work.setup.scores == ScoreSettings(margin=0.1)
    assert desk.undo().work.setup.scores.later == "next"
    assert desk.do(Work.with_scores, None).work.setup.scores == replace(DEMO_SCORES, margin=0.1)
    assert desk.open(Files((NO_CLASS,))).work.scores_in_use is None


def test_each_change_is_undone_in_turn_and_a_later_setting_stays():
    desk = Desk().open(Files((NO_CLASS,))).do(Work.with_scores, SCORES)
    desk.change(replace(desk.work.files, test=(TEST,))).set("study.cuts", (10, 90)).open(Files())
    seen = []
    while desk.work.steps:
        work = desk.undo().work
        seen.append((work.files.every, work.scores.source, work.setup.study.cuts))
    assert seen == [
        ((NO_CLASS, TEST), SCORES, (10, 90)),
        ((NO_CLASS,), SCORES, (10, 90)),
        ((NO_CLASS,), None, (10, 90)),
        ((), None, (10, 90)),
    ]


def test_undo_keeps_each_setting_that_its_step_did_not_touch():
    desk = Desk().open(Files((CLASSES,))).set("study.folds", 3)
    desk.take(desk.work.reset()).set("study.cuts", (10, 90)).undo()
    assert desk.work.setup.study == Settings(cuts=(10, 90), folds=3)
    desk.open(Files((NO_CLASS,))).set("study.by", "skill").set("study.bkt.max_slip", 0.3).undo()
    assert (desk.work.setup.study.by, desk.work.setup.study.bkt.max_slip) == ((), 0.3)


def test_undo_holds_a_bounded_amount_but_always_the_latest_step(monkeypatch):
    desk = Desk().open(Files((CLASSES,))).open(Files((NO_CLASS,))).open(Files((UNTIMED,)))
    assert desk.work.size == sum(len(each.data) for each in (CLASSES, NO_CLASS, UNTIMED))
    monkeypatch.setattr(work_module, "UNDO_BYTES", 10)
    assert desk.open(Files()).work.size == len(UNTIMED.data) and len(desk.work.steps) == 1


def test_settings_loaded_on_the_demo_wait_for_their_log_and_then_their_scores():
    desk = Desk().do(Work.with_setup, LOADED)
    assert (desk.work.setup.study.folds, desk.work.setup.scores) == (2, DEMO_SCORES)
    desk.open(Files((CLASSES,), (), desk.work.next_options)).do(Work.with_scores, SCORES)
    assert desk.work.setup == LOADED and desk.work.next_options == ReadOptions()
    unlike = replace(LOADED, scores=ScoreSettings("mcas", items="item_*"))
    desk.open(Files((NO_CLASS,))).do(Work.with_setup, unlike)
    assert desk.cleared == ('results by "class"',)
    assert desk.do(Work.with_scores, SCORES).cleared == ('items "item_*"',)


def test_undoing_another_step_leaves_loaded_settings_waiting():
    desk = Desk().do(Work.with_setup, LOADED).do(Work.with_scores, SCORES)
    assert desk.undo().work.next_options == ReadOptions(time_unit="s")


def test_a_result_is_exploratory_if_its_settings_or_answers_differ_from_the_first():
    desk = Desk().open(Files((NO_CLASS,))).set("study.seed", 1)
    files = desk.work.files
    assert not desk.look().exploratory
    assert not desk.set("study.models", ("kt_forget",)).look().exploratory
    assert desk.set("study.seed", 2).look().exploratory
    assert not desk.set("study.seed", 1).change(replace(files, joined=(ARMS,))).look().exploratory
    one_skill = files.answered({"columns": {"skill": "skill (topics.csv)"}})
    assert desk.change(replace(one_skill, joined=(TOPICS,))).look().exploratory
    assert not desk.undo().look().exploratory and len(desk.work.tried) == 3
    assert trials_table(desk.work.tried)["reading"].tolist() == [1, 1, 2]
    assert not desk.open(Files((CLASSES,))).set("study.seed", 5).look().exploratory


def test_the_first_result_with_times_is_not_marked_by_one_without():
    desk = Desk().open(Files((NO_CLASS,), options=ReadOptions(columns={"response_time": ()})))
    assert desk.look().verdict is None
    assert not desk.change(Files((NO_CLASS,))).look().exploratory


def test_a_project_keeps_the_settings_tried_and_which_came_first():
    desk = Desk().open(Files((NO_CLASS,)))
    desk.look()
    desk.set("study.folds", 3).look()
    later = reopened(Desk(), desk)
    assert later.look().exploratory and not later.set("study.folds", 5).look().exploratory
    assert [each.settings.folds for each in later.work.tried] == [5, 3]


def reopened(desk, saved):
    project = open_project(
        Upload("p", project_bytes(saved.work.as_project(saved.data), saved.data))
    )
    return desk.read(project.files, Work.with_project, project)


SETTINGS = [
    *(("study.by", name) for name in ("class", "arm", "room", "skill")),
    *(("study.folds_by", name) for name in ("class", "arm")),
    *(("study.bkt.prior_by", name) for name in ("class", "arm")),
    ("study.bkt.fixed", {"slip": {SKILL: 0.1}}),
    ("study.min_students", 25),
    ("study.folds", 3),
    ("scores.test", "mcas"),
    ("scores.later", "next"),
    ("scores.items", "item_*"),
]


def random_move(desk, chance):
    files, logs = desk.work.files, (CLASSES, NO_CLASS, UNTIMED)
    anywhere = [
        lambda: desk.open(Files((chance.choice(logs),), (), desk.work.next_options)),
        lambda: desk.do(Work.with_scores, chance.choice((SCORES, OTHER_SCORES, None))),
        lambda: desk.read(
            replace(files, options=LOADED.reading) if files.sources else files,
            Work.with_setup,
            LOADED,
        ),
        lambda: desk.take(desk.work.with_default_settings()),
        lambda: desk.work.steps and desk.undo(),
        *[lambda: desk.set(*chance.choice(SETTINGS))] * 5,
    ]
    on_a_log = [
        lambda: desk.open(Files()),
        *[lambda: desk.change(replace(files, joined=(ARMS,)))] * 2,
        lambda: desk.change(files.without_side_table(0)),
        lambda: desk.change(replace(files, test=(TEST,))),
        lambda: desk.change(files.without_test_log()),
        lambda: desk.change(files.answered({"keep": (chance.choice(("arm", "room")),)})),
        lambda: desk.change(files.answered({"columns": {"class": ()}})),
        lambda: reopened(desk, desk),
    ]
    with suppress(InputError):  # a refusal leaves the work as it was
        chance.choice(anywhere + (on_a_log if files.sources else []))()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_walk_reaches_work_that_cannot_be_compared_or_undone(seed):
    desk, chance, files = Desk().open(Files((CLASSES,))), random.Random(seed), []
    for _ in range(50):
        before = desk.work
        random_move(desk, chance)
        work = desk.work
        if work.files is not before.files and len(work.steps) >= len(before.steps):
            assert work.steps[-1].before.files is before.files
        result = desk.look()
        assert all(len(groups_of(result.log, name)) for name in work.setup.study.by)
        if work.scores.source and work.setup.scores.test:
            read_scores(work.scores.source, replace(work.setup.scores, maximum=None))
        if work.files.test:
            work.files.without_test_log().read()
        if work.files.joined:
            work.files.without_side_table(0).read()
        files.append(work.files.every)
    assert len(set(files)) > 3
    while desk.work.steps:
        desk.undo().look()


def test_the_time_and_the_budget_come_from_the_environment():
    assert Retention.from_environment({"FRTKT_KEEP_HOURS": " 0.5"}) == Retention(0.5, 2000)
    with pytest.raises(InputError, match="FRTKT_KEEP_MB"):
        Retention.from_environment({"FRTKT_KEEP_MB": "2 GB"})
