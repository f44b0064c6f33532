"""Parameters in from a tutor, edited by hand, and out again."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from frtkt_core import (
    BktSettings,
    InputError,
    Parameters,
    Settings,
    StopRule,
    Study,
    fit_bkt,
    fit_parameters,
    load_parameters,
)
from frtkt_core.reading import Upload
from frtkt_core.tutor import FORMATS
from frtkt_core.tutor.editing import SkillEditor, fixed_for, with_fixed
from frtkt_core.tutor.expectation import expected
from tests.support import CASES, changed, from_sequences, read, simulated, with_joint_skills

HERE = CASES / "parameters"
GIVEN = {"Ratios": Parameters(0.3, 0.12, 0.2, 0.08), "Area": Parameters(0.55, 0.05, 0.25, 0.1)}
LOG = simulated(60, 40)
MASTERY = StopRule("mastery", 0.95)


def loaded(text, name="p.csv"):
    return load_parameters(Upload(name, text.encode() if isinstance(text, str) else text)).skills


@pytest.mark.parametrize("file", sorted(HERE.iterdir()), ids=lambda file: file.name)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_format_gives_the_same_values_however_it_was_saved(file, encoding):
    assert loaded(file.read_text().replace("\n", "\r\n").encode(encoding), file.name) == GIVEN


def test_a_table_is_read_as_people_type_it():
    typed = (
        "Our tutor\n\nKC;Slip;p(L0);Guess;Learns;Notes\nRatios;0,08;0,3;0,2;0,12;x\n\nArea "
        ";0,1;0,55;0,25;0,05;\n"
    )
    table = pd.read_csv(HERE / "table.csv")
    table.to_excel(book := io.BytesIO(), index=False)
    assert (
        loaded(typed) == loaded(book.getvalue(), "p.xlsx") == load_parameters(table).skills == GIVEN
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("table.csv", "0.55", "55", 'prior for "Area" is 55'),
        ("table.csv", "0.55", "high", 'prior for "Area" is "high"'),
        ("table.csv", "0.55", "", 'prior for "Area" is ""'),
        ("table.csv", "Area", "Ratios", "several values"),
        ("table.csv", "slip", "other", "no column for slip"),
        ("oatutor.json", "0.55", "-0.5", 'prior for "Area" is -0.5'),
        ("oatutor.json", "0.55", "NaN", "from 0 to 1"),
        ("oatutor.json", "0.55", "true", "from 0 to 1"),
        ("oatutor.json", '"probSlip": 0.1,', "", '"Area" has no slip'),
        ("oatutor.json", "prob", "", "JSON of another kind"),
        ("pybkt.csv", "Area,forgets,default", "Area,slips,hard", "several values"),
        ("hmm-scalable.txt", "nK\t2", "nK\t3", "cut short"),
        ("hmm-scalable.txt", "SolverId\t1.1", "SolverId\t2.1", "by skill"),
    ],
)
def test_a_bad_value_is_named(file, old, new, message):
    with pytest.raises(InputError, match=message):
        loaded((HERE / file).read_text().replace(old, new), file)


@pytest.mark.parametrize(
    "content", [b"", b"%PDF-1.4", b"student,skill,correct\na,A,1", b"[1]", b"\0\1\2\3"]
)
def test_a_file_of_another_kind_is_told_what_to_be(content):
    with pytest.raises(InputError, match="Give OATutor's JSON"):
        loaded(content)


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_round_trips_under_the_users_own_names(name):
    names = ["=1+1", 'Zoë, "ratios"', "007", "NA"]
    log = read(LOG.answers.assign(skill=np.array(names)[LOG.skill]).to_csv(index=False))
    found, fit = loaded(fit_parameters(log, mend=False).text(name)), fit_bkt(log)
    assert set(found) == set(names)
    for skill in names:
        assert found[skill].row() == pytest.approx(fit.skill(skill).row(), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "file"), [("oatutor", "oatutor.json"), ("hmm-scalable", "hmm-scalable.txt")]
)
def test_what_is_written_is_laid_out_as_the_tutors_own_file(name, file):
    fixed = {
        n: {skill: getattr(each, n) for skill, each in GIVEN.items()}
        for n in ("prior", "learn", "guess", "slip")
    }
    log = read("student,skill,correct\na,Ratios,1\na,Area,0")
    text, theirs = (
        fit_parameters(log, settings=Settings(bkt=BktSettings(fixed=fixed))).text(name),
        (HERE / file).read_text(),
    )
    if name == "oatutor":
        assert json.loads(text) == json.loads(theirs)
    else:
        assert sorted(line for line in text.splitlines() if line[0] in "PAB") == sorted(
            line for line in theirs.splitlines() if line[0] in "PAB"
        )


def test_forgetting_is_never_dropped_in_silence():
    shipment = fit_parameters(LOG, settings=Settings(bkt=BktSettings(forget=True)))
    assert all(each.forget > 0 for each in loaded(shipment.text("pybkt")).values())
    with pytest.raises(InputError, match="OATutor has no forgetting"):
        shipment.text("oatutor")


def test_a_skill_that_is_only_ever_joint_gets_parameters_and_can_be_edited():
    log = read(
        "student,skill,correct\n" + "".join(f"{s},A~~B,{s % 2}\n{s},B,1\n" for s in range(12))
    )
    edited = Settings(bkt=BktSettings(fixed={"guess": {"A": 0.3}}))
    table = fit_parameters(log, settings=edited).table
    assert table["skill"].tolist() == ["A", "B"] and table["guess"][0] == 0.3


def test_a_prediction_becomes_a_threshold_for_each_skill_and_unsafe_ones_are_flagged():
    values = {
        "prior": (0.96, 0.7, 0.2, 0.2),
        "learn": (0.1, 0.1, 0.1, 0.1),
        "guess": (0.2, 0.05, 0.2, 0.2),
        "slip": (0.1, 0.1, 0.3, 0.1),
    }
    fixed = BktSettings(
        fixed={name: dict(zip(LOG.skills, own, strict=True)) for name, own in values.items()}
    )
    shipment = fit_parameters(LOG, StopRule("predicted", 0.83), Settings(bkt=fixed), mend=False)
    assert shipment.table["threshold"].tolist() == pytest.approx([0.9, 0.78 / 0.85, 1, 0.9])
    assert shipment.table["unsafe"].tolist() == [
        "mastered at once",
        "mastered after one answer",
        "never mastered",
        "",
    ]
    alike = from_sequences(np.random.default_rng(0).integers(2, size=(12, 3)))
    assert "uncertain" in fit_parameters(alike, mend=False).table["unsafe"][0]


def test_the_model_expects_what_can_be_worked_out():
    """With no guess or slip, a tutor stops at the first right answer, and never too soon."""
    sure = np.array([[0.0, 0.3, 0, 0, 0]])
    assert np.ravel(expected(sure, sure, np.array([0.95]), 1)).tolist() == [3, 0]
    guessed = np.array([[0.5, 0, 0.4, 0.1, 0]])
    answers, unknowing = expected(guessed, guessed, np.array([1e-9]), 4)
    assert answers[0] == 4 and unknowing[0] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("settings", [Settings(), Settings(forward=0.6)], ids=["folds", "forward"])
def test_an_edit_shows_what_a_whole_new_fit_would_give(settings):
    study, skill = Study(LOG), LOG.skills[2]
    bkt = with_fixed(with_fixed(settings.bkt, skill, {"slip": 0.4}), skill.upper(), {"guess": 0.33})
    assert fixed_for(bkt, skill) == {"guess": 0.33}
    edit = SkillEditor.of(study.split(settings), settings.bkt, skill).edit(bkt, MASTERY, 1)
    assert edit.parameters.row() == pytest.approx(fit_bkt(LOG, bkt).skill(skill).row())
    whole = study.compare(Settings(bkt=bkt, forward=settings.forward))
    assert edit.rmse == pytest.approx(whole.by_skill().set_index("skill")["kt"][skill])
    assert len(edit.examples) == 3


@pytest.mark.slow
def test_no_held_out_student_reaches_the_fit_of_an_edited_skill():
    log, two = with_joint_skills(LOG), Settings(folds=2)
    held_out = Study(log).split(two).folds[0].held_out[log.student]
    flipped = replace(
        changed(log, held_out, correct=1 - log.correct), joint_skills=log.joint_skills
    )
    before, after = (
        SkillEditor.of(Study(each).split(two), two.bkt, LOG.skills[1]).folds
        for each in (log, flipped)
    )
    assert (before[0].parameters == after[0].parameters).all()
    assert (before[1].parameters != after[1].parameters).any()
