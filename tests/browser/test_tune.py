"""From the parameters that a tutor runs today to a file that it can ship."""

import json

from playwright.sync_api import expect

import frtkt_core as frtkt

LOG = frtkt.simulate_log().log
TENTHS = dict.fromkeys(("probMastery", "probTransit", "probSlip", "probGuess"), 0.1)


def test_from_a_file_of_tenths_to_an_exported_file(visitor, tmp_path):
    (file := tmp_path / "today.json").write_text(json.dumps(dict.fromkeys(LOG.skills, TENTHS)))
    (bad := tmp_path / "bad.csv").write_text("skill,prior,learn,guess,slip\nRatios,30,1,1,1")
    expected = frtkt.replay(LOG, frtkt.TutorSettings(frtkt.load_parameters(file)))
    user = visitor("tune").press("Today's parameters").upload("OATutor's JSON", bad)
    user.sees('prior for "Ratios" is 30', "3 right answers in a row")
    user.upload("OATutor's JSON", file).sees("has 12 of the log's 12")
    user.page.keyboard.press("Escape")
    user.sees(f"RMSE of {expected.sets['given'].rmse:.4f}")
    user.flip("OATutor").sees("New parameters, at a threshold of 0.95")
    user.page.reload()
    shipment = frtkt.fit_parameters(LOG, tutor=expected.tutor)
    user.settle().sees("today.json", f"{shipment.change.right_sooner:.1%}", "MASTERY_THRESHOLD")
    assert user.download("Download").read_text() == shipment.text()


def test_the_trackers_code_runs_as_it_is_shown(visitor, tmp_path, monkeypatch):
    expected = frtkt.replay(LOG).best_chance
    user = visitor("tune").flip("frtkt's tracker").sees(f"save {expected.share_of_today:.1%}")
    (tmp_path / "model.json").write_bytes(user.download("Model").read_bytes())
    monkeypatch.chdir(tmp_path)
    exec(user.main.locator("pre").inner_text(), names := {})
    assert names["rule"] == expected.rule
    assert [names["is_done"]("new", "Ratios", True, None, None) for _ in range(3)][::2] == [0, 1]


def test_a_skill_is_edited_from_its_own_page(visitor):
    user = visitor("skills").tab("Learning curves").choose("Skill", LOG.skills[5])
    user.press("Edit its parameters").sees(f"As fitted, “{LOG.skills[5]}”")


def test_an_edit_holds_one_parameter_and_can_be_undone(visitor):
    user = visitor("tune").tab("Edit a skill").choose("Skill", "Ratios")
    guess = round(frtkt.fit_bkt(LOG).skill("Ratios").guess, 2) + 0.1
    user.slide("Guess", 10).settle().sees("With your values")
    expect(user.sidebar).to_contain_text(f"fit with fixed guess {guess:.2g} for Ratios, 5 folds")
    user.press("Back to the fit").sees("As fitted").press("Undo").sees("With your values")
