"""With names hidden, no page and no download holds a name, or anything that follows their order."""

import io
import json
import re

import pandas as pd
import pytest

from frtkt_core import InputError, Log, ReadOptions, Simulation, compare, read_log, simulate_log
from frtkt_core.classroom import Aliases
from frtkt_core.files import to_json
from frtkt_core.log.export import clean_table
from frtkt_core.reading import Upload
from frtkt_core.report.page import report_html
from frtkt_core.report.run_record import run_record
from frtkt_core.saved import Setup, load_setup
from tests.pages.driver import User, as_text, labelled
from tests.support import CASES, case, uploads

FAULTS = CASES / "faults"
CHILDREN = 16
MADE = simulate_log(Simulation(CHILDREN, 30 * CHILDREN, 3, 4))


def child(name):
    """Each name is a letter, which decides its place in the alphabet, and the child's number."""
    return int(name[-2:])


def class_files(letters):
    """A file a child, with a student column and a row to leave out; and the class's scores."""
    names = {old: f"{letters[n]}zq Kid{n:02}" for n, old in enumerate(MADE.log.students)}
    rows = clean_table(MADE.log).drop(columns=["frtkt_answer", "simulated"])
    rows["student"] = rows["student"].map(names).astype(str)
    files = [
        (f"{name}.csv", f"{own.to_csv(index=False)}{name}\n".encode())
        for name, own in rows.groupby("student")
    ]
    scores = MADE.scores()[["student", "grade8"]].fillna(20)
    scores = scores.assign(student=scores["student"].map(names)).dropna()[2:]
    return files, ("scores.csv", scores.to_csv(index=False).encode())


def everything_shown(letters):
    """Every text, table and chart on every tab, and every download that can be pressed."""
    shown, (files, scores) = {}, class_files(letters)
    user = User().flip("Hide names").upload("Upload a log", *files)
    user.go("Test scores").upload("Upload scores", scores)
    for page, tab in user.every_tab():
        for number, element in enumerate([*user.app.main, *user.app.sidebar]):
            if element.type == "dataframe":
                shown[page, tab, number] = element.value.reset_index().to_csv(index=False)
            elif not hasattr(element, "children"):
                shown[page, tab, number] = str(element.proto)
                if element.type in ("selectbox", "multiselect"):
                    shown[page, tab, number] += str(element.value)
                if element.type == "plotly_chart" and element.proto.id.endswith("scatter"):
                    shown["scores drawn"] = str(json.loads(element.proto.spec)["data"][1]["y"])
        for _, name, make in user.offered:
            shown[name] = shown.get(name) or as_text(make())
    return shown


@pytest.mark.slow
def test_two_classes_that_differ_only_in_their_names_look_the_same(monkeypatch):
    # A child keeps their alias and their fold, so only the order of names can tell the two apart.
    monkeypatch.setattr(Aliases, "_hash", lambda _, name: bytes([7 * child(name) % CHILDREN]))
    monkeypatch.setattr(
        Log, "shuffled_students", lambda log, _: log.students.map(child).argsort().astype("int32")
    )
    letters = "ABCDEFGHIJKLMNOP"
    first, second = (everything_shown(each) for each in (letters, letters[::-1]))
    assert first.keys() == second.keys()
    assert first.keys() >= {"clean-log.csv", "predictions.csv", "report.html", "class.html"}
    assert first["scores drawn"] == second["scores drawn"]
    tables = 0
    for place, text in first.items():
        assert not re.search(r"zq Kid|Kid\d\d", text), place
        order = [
            re.findall(r"(?:Student|File) \d+(?:: \d+)?", each[place]) for each in (first, second)
        ]
        assert order[0] == order[1], place
        if re.match(r"[^\n<]*\bstudent\"?,", text) or place == "excluded.csv":
            ours, theirs = (pd.read_csv(io.StringIO(each[place])) for each in (first, second))
            pd.testing.assert_frame_equal(ours, theirs, atol=1e-3, obj=str(place))
            assert "fold" not in ours
            tables += 1
    assert tables >= 8
    rows = [
        [each["rows"] for each in json.loads(one["results.json"])["inputs"]]
        for one in (first, second)
    ]
    assert rows[0] == rows[1]


def test_the_clean_log_of_a_register_is_numbered_in_the_order_of_its_aliases():
    log = case("faults/register.csv")
    hidden = Aliases(log.students).table(clean_table(log))
    assert hidden["student"].is_monotonic_increasing
    assert hidden["frtkt_answer"].tolist() == list(range(1, len(log) + 1))


ONE, TWO = "student,skill,correct\nAnn Lee,A,1\nAnn Lee,A,0\n", "Bo Chan,A,0\nBo Chan,A,1\n"


@pytest.mark.parametrize(
    "files",
    [
        sorted((FAULTS / "file-a-student").iterdir()),
        uploads(LeeA=ONE, ChanB=f"student,skill,correct\n{TWO}"),
        uploads(**{"lee_ann and her partner": ONE + TWO}),
    ],
)
def test_a_report_and_its_results_name_no_file_that_is_named_for_a_student(files):
    result = compare(files)
    for text in (
        report_html(result).partition("<script>")[0],
        to_json(run_record(result, Setup())),
    ):
        assert "File 1" in text and not re.search("(?i)lee|chan(?![cg])", text)


def test_other_files_keep_their_names():
    result = compare(uploads(**{"week 1": "student,skill,correct\n1,A,1\n1,A,0\n2,A,1\n"}))
    assert run_record(result, Setup())["inputs"][0]["name"] == "week 1.csv"


def test_results_withhold_a_setting_that_names_a_students_file_and_say_so_when_loaded():
    files = uploads(Ann=ONE, Bo=f"student,skill,correct\n{TWO}", Cyd="no table")
    setup = Setup(ReadOptions(leave_out=("Cyd.csv", "Dilys.csv")))
    result = compare(read_log(files, setup.reading))
    saved = to_json(run_record(result, setup))
    assert not re.search("Cyd|Dilys", saved + report_html(result, setup))
    with pytest.raises(InputError, match="Give the Settings download"):
        load_setup(Upload("results.json", saved.encode()))


def test_no_message_quotes_a_cell_or_names_a_file_that_failed():
    user = (
        User()
        .flip("Hide names")
        .upload("Upload a log", ("Ann Lee.csv", b"student,skill,correct\n"))
    )
    assert "Ann Lee" not in user.sees("A file has a header but no rows").main
    user.upload("Upload a log", ("odd.csv", b"student,skill,correct\n1,S,Zelda\n2,S,Yuri\n"))
    assert "Zelda" not in user.sees("(hidden)").main
    user.flip("Hide names").sees("Zelda").flip("Hide names")
    user.upload("Upload a log", CASES / "class" / "five-each.csv").go("Test scores")
    user.upload("Upload scores", CASES / "scores" / "no-header.csv")
    assert "Pupil" not in user.sees("header of no-header.csv is missing").main


def test_a_kept_column_and_a_sample_of_accents_are_hidden_too():
    text = "student,skill,correct,email\nZoë,S,1,zoe@example.com\n"
    user = User().upload("Upload a log", ("log.csv", text.encode("cp1252")))
    labelled(user.app.multiselect, "Other columns to keep").select("email")  # within a form
    user.press("Read again").tab("Audit").sees('gives "Zo')
    rows = pd.read_csv(io.StringIO(user.download("Clean log")))
    assert rows[["email", "source_row"]].to_numpy().tolist() == [["zoe@example.com", 2]]
    assert "zoe" not in user.flip("Hide names").download("Clean log") and "Zoë" not in user.main


def test_undo_names_an_added_file_unless_names_are_hidden():
    own = ("Zelda Ash.csv", b"student,skill,correct\nZelda Ash,S,1\nZelda Ash,S,0\n")
    log = ("log.csv", b"student,skill,correct\na,S,1\na,S,0\nb,S,1\nb,S,0\nZelda Ash,S,0\n")
    user = User().upload("Upload a log", log).upload("More answers", own)
    user.sees('Takes back: Added "Zelda Ash.csv"')
    assert "Zelda" not in user.flip("Hide names").sees("Takes back: Added (hidden)").main
