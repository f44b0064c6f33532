"""An exported file, run by a plain loop that reads nothing else."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from frtkt_core import (
    BktSettings,
    Parameters,
    ParameterSet,
    Settings,
    StopRule,
    TutorSettings,
    fit_parameters,
    load_parameters,
    replay,
)
from frtkt_core.reading import Upload
from frtkt_core.tutor import wording
from tests.support import CASES, from_sequences, read, simulated
from tests.tutor.test_replay import masteries, plain_stop, sequences_of

HERE = CASES / "tune"
LOG = simulated(150, 60, ability=1.2, difficulty=1)
SEQUENCES = sequences_of(LOG)
KEYS = "probMastery", "probTransit", "probGuess", "probSlip"


def first_at(values, threshold):
    return next((n for n, each in enumerate(values, 1) if each >= threshold), len(values))


def figures(today, new):
    """The answers saved, how many go sooner, and the share of them who are right next."""
    after = [own[new[key]] for key, own in SEQUENCES.items() if new[key] < today[key]]
    return sum(today.values()) - sum(new.values()), len(after), pytest.approx(np.mean(after))


def shown(shipment):
    return shipment.change.answers, shipment.change.sooner, shipment.change.right_sooner


def test_the_file_of_an_early_exit_gives_the_figures_beside_it():
    shipment = fit_parameters(LOG, replay(LOG).change.rule)
    file, today, new = pd.read_csv(io.StringIO(shipment.text()), index_col="skill"), {}, {}
    for key, results in SEQUENCES.items():
        row = file.loc[key[1]]
        known = masteries(Parameters(row.prior, row.learn, row.guess, row.slip), results)
        predicted = [
            (row.guess + each * (1 - row.slip - row.guess)) * (results[:n][-2:] == [1, 1])
            for n, each in enumerate(known, 1)
        ]
        today[key] = plain_stop(results, row.in_a_row)
        new[key] = min(today[key], first_at(predicted, row.exit))
    assert figures(today, new) == shown(shipment)
    again = replay(LOG, TutorSettings(load_parameters(Upload("f.csv", shipment.text().encode()))))
    assert again.todays_stops.given.sum() == sum(new.values())
    assert "fitted to this very log" in wording.parameters(again)


@pytest.mark.parametrize("rule", [StopRule("mastery", 0.9), StopRule("predicted", 0.7)], ids=str)
def test_oatutors_file_gives_the_figures_beside_it_at_one_threshold(rule):
    old = {name.upper(): dict.fromkeys(KEYS, 0.1) for name in [*LOG.skills, "other"]}
    tutor = TutorSettings(load_parameters(Upload("today.json", json.dumps(old).encode())))
    shipment = fit_parameters(LOG, rule, tutor=tutor)
    file, threshold = json.loads(shipment.text()), 0.9 if rule.rule == "mastery" else 0.95

    def stops(file, threshold):
        own = {name: Parameters(*map(each.get, KEYS)) for name, each in file.items()}
        return {
            key: first_at([*masteries(own[key[1].upper()], results)], threshold)
            for key, results in SEQUENCES.items()
        }

    assert list(file) == list(old) and file["OTHER"] == old["OTHER"]
    assert f"MASTERY_THRESHOLD to {threshold}" in wording.recipe(shipment)
    assert figures(stops(old, 0.95), stops(file, threshold)) == shown(shipment)


def test_our_own_thresholds_are_today_when_they_are_read_back():
    text = fit_parameters(LOG, StopRule("predicted", 0.7)).text()
    file, given = pd.read_csv(io.StringIO(text), index_col="skill"), 0
    for (_, skill), results in SEQUENCES.items():
        row = file.loc[skill]
        own = Parameters(row.prior, row.learn, row.guess, row.slip)
        given += first_at([*masteries(own, results)], row.threshold)
    played = replay(LOG, TutorSettings(load_parameters(Upload("f.csv", text.encode()))))
    assert file["threshold"].nunique() > 1 and played.todays_stops.given.sum() == given


@pytest.mark.parametrize("seed", range(4))
def test_no_exported_skill_is_mastered_before_two_right_answers_on_a_wrong_one_or_never(seed):
    random = np.random.default_rng(seed)
    chances = random.uniform(0.3, 0.97, (6, 1, 1)) + random.normal(0, 0.2, (6, 40, 1))
    results = (random.random((6, 40, 6)) < chances).astype(int)
    rows = "".join(f"s{s},k{k},{results[k, s, n]}\n" for k, s, n in np.ndindex(results.shape))
    table = fit_parameters(read(f"student,skill,correct\n{rows}")).table
    assert (table["source"] != "fitted").any()
    for row in table.itertuples():
        own = Parameters(row.prior, row.learn, row.guess, row.slip)
        assert max(masteries(own, [1] * 100)) >= 0.95 > row.prior
        for answers in np.ndindex((2,) * 6):
            known = [*masteries(own, answers)]
            if max(known) >= 0.95:
                stop = first_at(known, 0.95)
                assert answers[stop - 1] == 1 and sum(answers[:stop]) >= 2


def test_a_prior_is_lowered_by_the_least_that_will_do():
    fixed = {"learn": 0.1, "guess": 0.2, "slip": 0.1}
    rows = "".join(f"s{s},A,{int(s > 0 or n > 2)}\n" for s in range(30) for n in range(6))
    log = read(f"student,skill,correct\n{rows}")
    (row,) = fit_parameters(log, settings=Settings(bkt=BktSettings(fixed=fixed))).table.itertuples()
    after = [next(masteries(Parameters(row.prior + more, **fixed), [1])) for more in (0, 2e-4)]
    assert row.source == "prior lowered" and after[0] < 0.95 <= after[1]


def test_a_column_named_mastery_beside_a_prior_is_the_threshold():
    found = load_parameters(HERE / "mastery-column.csv")
    assert [each.prior for each in found.skills.values()] == [0.25, 0.4, 0.1]
    assert set(found.thresholds.values()) == {0.95}


def test_a_log_of_one_answer_a_skill_cannot_show_learning():
    shipment = fit_parameters(HERE / "one-answer-a-skill.csv")
    assert shipment.table["unsafe"].str.contains("cannot show learning").all()
    assert wording.the_file(shipment).startswith("The log cannot show learning")


def test_parameters_that_differ_by_a_column_are_not_ignored_in_silence():
    shipment = fit_parameters(LOG, settings=Settings(bkt=BktSettings(guess_slip_by="problem")))
    assert 'differ by "problem"' in wording.left_out(shipment.columns)


def read_back(shipment, **more):
    return TutorSettings(load_parameters(Upload("f.csv", shipment.text().encode())), **more)


def test_next_months_exit_takes_the_place_of_this_months():
    first = fit_parameters(LOG, replay(LOG, promise=0.86, least=3, today="in_a_row=4").change.rule)
    tutor = read_back(first, promise=0.75)
    played = replay(LOG, tutor)
    four = sum(plain_stop(own, 4) for own in SEQUENCES)
    assert played.todays_stops.given.sum() == four - first.change.answers < four
    second = fit_parameters(LOG, played.change.rule, tutor=tutor)
    after = replay(LOG, read_back(second)).todays_stops.given
    assert (after <= played.todays_stops.given).all()
    assert played.todays_stops.given.sum() - after.sum() == second.change.answers > 0


def test_a_tables_own_keys_columns_and_other_skills_are_kept():
    key = LOG.skills[0].lower().replace(" ", "_") + "_"
    rows = "skill,prior,learn,guess,slip,threshold,owner\n"
    rows += f"{key},.1,.1,.1,.1,.98,=a\nX,.2,.1,.1,.1,.98,b"
    tutor = TutorSettings(load_parameters(Upload("t.csv", rows.encode())))
    shipment = fit_parameters(LOG, "mastery=0.9", tutor=tutor)
    again = read_back(shipment).parameters
    assert again.thresholds == {key: 0.9, "X": 0.98} and again.others == {
        "owner": {key: "=a", "X": "b"}
    }
    assert "on 1 skill" in wording.the_file(shipment)


def test_a_saving_that_the_end_of_the_log_could_undo_is_not_called_one():
    log = from_sequences([[1, 1, 1]] * 20 + [[0, 0, 0, 1, 1, 1]] * 20)
    today = ParameterSet(every=Parameters(0.5, 0.001, 0.3, 0.2))
    change = replay(log, parameters=today, today="in_a_row=3", chosen="given_mastery=0.85").change
    assert (change.answers, change.log_ends) == (20, 20)
    assert wording.amount(change).endswith("may well add to it")
    assert "If they need 1.0 more answers each" in wording.longer(change)
