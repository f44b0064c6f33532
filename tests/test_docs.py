"""The manual's examples run, and what it names exists."""

import re
import shlex

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import frtkt_core
from frtkt_core import ScoreSettings, Settings, Study
from frtkt_core.cli import app
from frtkt_core.models.fitting import registry
from frtkt_core.models.fitting.bases import BASES, Base
from frtkt_core.models.serving.stopping import RULES, RuleKind
from frtkt_core.proficiency.scores import read_scores
from frtkt_core.reading import Upload
from frtkt_core.saved import load_setup
from tests.support import ROOT, from_sequences, read, simulated

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    assert found
    return found


@pytest.mark.slow
def test_the_commands_and_the_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in "".join(blocks("commands.md", "sh")).splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    names = {}
    exec("\n".join(blocks("commands.md", "python")), names)
    assert len(names["room"].students) == 25


@pytest.mark.slow
def test_the_walk_with_a_model_of_ones_own():
    exec("\n".join(blocks("tour.md", "python")), names := {})
    error = names["mine"][:, 1] - names["rows"]["correct"]
    assert names["result"].models["mine"].rmse == pytest.approx((error**2).mean() ** 0.5)
    assert len(names["together"].logs) == 3


def test_the_example_files():
    log, scores = blocks("input.md", "csv")
    assert read(log).seconds.tolist() == [41.5, 12]
    assert read_scores(Upload("s.csv", scores.encode()), ScoreSettings("grade8")).test["Ann"] == 41
    book = read(blocks("mark-books.md", "csv")[0])
    assert (list(book.skills), book.correct.tolist()) == (
        ["Decimals", "Fractions"],
        [1, 1, 0, 1, 0],
    )
    (settings,) = blocks("commands.md", "json")
    assert load_setup(Upload("s.json", settings.encode())).study.bkt.max_slip == 0.3


def test_the_example_table_fits():
    names, log = {}, simulated()
    exec(blocks("architecture.md", "python")[2], names)
    whole = Study(log).split(Settings()).whole
    answers = whole.binned(Settings())
    cells = names["table"].count(log, whole.train, answers.previous, answers.previous_bins, 4)
    assert cells.answers.shape == (2, 4)
    assert cells.answers.sum() == len(log) - len(log.students)


def test_the_example_model_and_rule_need_only_their_entries(monkeypatch):
    names = {"BASES": {}, "Base": Base, "RULES": {}, "RuleKind": RuleKind}
    log = from_sequences([[1, 0, 1, 1, 0]] * 20)
    exec("\n".join(blocks("architecture.md", "python")), names)
    monkeypatch.setitem(BASES, "skill_mean", names["BASES"]["skill_mean"])
    monkeypatch.setitem(registry._BY_NAME, "skill_mean", registry.ModelSpec("skill_mean"))
    monkeypatch.setitem(RULES, "right_in_all", names["RULES"]["right_in_all"])
    scored = frtkt_core.compare(log, Settings(models="skill_mean")).models["skill_mean"]
    assert scored.rmse == pytest.approx((0.6 * 0.4) ** 0.5)
    # The second right answer is the third of five, so two are skipped, and the first is right.
    figures = frtkt_core.replay(log).figures(frtkt_core.StopRule("right_in_all", 2))
    assert (figures["skipped"], figures["right_next"]) == (0.4, 1)


def test_the_files_that_the_architecture_names_exist():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    named = re.findall(r"`(\w+/[\w/]+\.(?:py|js))`", text)
    assert named and [each for each in named if not (ROOT / "frtkt_core" / each).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_options_exist(page):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / link).exists()
    options = [each for command in get_command(app).commands.values() for each in command.params]
    known = {name for each in options for name in (*each.opts, *each.secondary_opts)}
    assert set(re.findall(r"`(--[a-z-]+)", text)) <= known | {"--help", "--logs"}


def test_every_public_name_loads():
    assert all(getattr(frtkt_core, name).__name__ == name for name in frtkt_core.__all__)
