import io
import json
import zipfile

import pytest

from frtkt_core import InputError, ReadOptions, Simulation, Study, read_log, simulate_log, write_log
from frtkt_core.logs import Upload
from frtkt_core.logs.formats import limits
from frtkt_core.report import report_html
from frtkt_core.saved import FORMAT_VERSIONS, as_json
from frtkt_core.workspace.files import Files
from frtkt_core.workspace.project import is_project, open_project, project_bytes, saved_setup
from frtkt_core.workspace.work import Work
from tests.support import ROOT, simulated
from tests.test_cli import printed, run

SAVED = ROOT / "tests" / "saved"


@pytest.fixture
def work(tmp_path):
    made = simulate_log(Simulation(30, 900, 4, 3))
    logs = [tmp_path / name / "log.csv" for name in ("train", "test")]
    write_log(made.log, logs[0])
    write_log(simulated(12, seed=1), logs[1])
    work = Work().with_files(Files((logs[0],), (logs[1],), ReadOptions(time_unit="s")))
    work = work.with_scores(Upload("s.csv", made.scores().to_csv(index=False).encode()))
    work = work.with_setting("scores.test", "grade8").with_setting("study.cuts", (10, 90))
    return work.with_model(Upload("m.json", (SAVED / "model-2.json").read_bytes()))


def saved(work):
    return project_bytes(work, work.files.read())


def report(work):
    data = work.files.read()
    return report_html(
        Study(data.log, data.test).compare(work.setup.study), saved_setup(work, data)
    )


def test_a_project_gives_the_same_report_by_upload_and_on_the_command_line(work, tmp_path):
    path = tmp_path / "work.frtkt"
    path.write_bytes(saved(work))
    opened = open_project(Upload("renamed.zip", path.read_bytes()))
    assert is_project(Upload("renamed.zip", path.read_bytes()))
    assert (opened.setup, opened.scores, opened.model) == (work.setup, work.scores, work.model)
    assert report(opened) == report(work)
    run("compare", path, "--out", tmp_path / "out")
    assert (tmp_path / "out" / "report.html").read_text("utf-8") == report(work)
    assert printed("scores", path)["students"] > 20
    assert b"holds students' data" in zipfile.ZipFile(path).comment
    with pytest.raises(InputError, match="is a frtkt project"):
        read_log(path)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSIONS["project"] + 1))
def test_a_project_of_each_format_opens_whole(version):
    work = open_project(SAVED / f"project-{version}.frtkt")
    data = work.files.read()
    assert data.log.answers[["student", "skill", "response_time"]].to_numpy().tolist() == [
        ["a", "Ratios", 2.5]
    ]
    assert (len(data.test), work.setup.study.cuts, work.setup.scores.test) == (1, (10, 90), "test")
    assert (work.scores.name, list(work.model.model.skills)) == ("scores.csv", ["Ratios"])


def test_a_damaged_or_newer_or_too_large_project_is_refused(work, monkeypatch):
    data = saved(work)
    middle = data.index(b"log/0") + 500
    newer = io.BytesIO()
    with zipfile.ZipFile(newer, "w") as archive:
        archive.writestr(
            "frtkt-project.json", json.dumps({"format": "frtkt project", "format_version": 99})
        )
    for content, message in (
        (data[:-200], "cannot be opened as a project"),
        (data[:middle] + b"\0" * 9 + data[middle + 9 :], "cannot be opened as a project"),
        (newer.getvalue(), "newer frtkt"),
    ):
        with pytest.raises(InputError, match=message):
            open_project(Upload("p.frtkt", content))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="past the limit"):
        open_project(Upload("p.frtkt", data))


def test_a_file_that_has_changed_since_it_was_read_is_not_saved_in_its_place(work):
    data = work.files.read()
    work.files.sources[0].write_text("student,skill,correct\na,S,1\n")
    with pytest.raises(InputError, match="has changed"):
        project_bytes(work, data)


def test_settings_record_their_test_log_and_are_not_used_without_it_unsaid(work, tmp_path):
    (tmp_path / "s.json").write_text(as_json(saved_setup(work, work.files.read())))
    start = ("compare", work.files.sources[0], "--settings", tmp_path / "s.json")
    assert 'used with the test log "test/log.csv"' in run(*start).stderr
    assert printed(*start, "--folds", 3)["folds"] == 3
