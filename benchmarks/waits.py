"""Every command, public call and page, on simulated logs of 25 students and 5 million answers."""

import shlex
import statistics
import time
from contextlib import chdir
from dataclasses import replace
from functools import partial

from playwright.sync_api import sync_playwright

import frtkt_core as frtkt
from benchmarks.browser import drag_a_cut, waited
from benchmarks.measure import in_new_process, say
from tests.browser.driver import CHROMIUM, PAGES, Visitor, server

SIZES = {
    "class.csv": frtkt.Simulation(25, 3000, skills=9, seed=41),
    "large.parquet": frtkt.Simulation(
        12_000, 5_000_000, skills=140, problems_per_skill=40, seed=42
    ),
}
COMMANDS = (
    "inspect {log}",
    "compare {log}",
    "compare {log} --out results",
    "across {log}",
    "tune {log}",
    "skills {log}",
    "replay {log}",
    "parameters {log} --out parameters.csv",
    "fit {log} --out model.json",
    "predict model.json {log} --out predicted.parquet",
    "class {log} --out class",
    "scores {log} --scores scores.csv --test grade8",
)
TEST = frtkt.ScoreSettings("grade8")
CALLS = {
    "fit_bkt": lambda log, _: frtkt.fit_bkt(log).summary(),
    "compare": lambda log, _: frtkt.compare(log).to_dict(),
    "across": lambda log, _: frtkt.across([log]).to_dict(),
    "tune": lambda log, _: frtkt.tune(log).to_dict(),
    "placebo": lambda log, _: frtkt.placebo(log).to_dict(),
    "check_skills": lambda log, _: frtkt.check_skills(log).to_dict(),
    "compare_skill_models": lambda log, _: frtkt.compare_skill_models(log, "problem").to_dict(),
    "replay": lambda log, _: frtkt.replay(log).to_dict(),
    "fit_parameters": lambda log, _: frtkt.fit_parameters(log),
    "fit_model": lambda log, _: frtkt.fit_model(log),
    "Model.predict": lambda log, model: model.predict(log),
    "Classroom.of": lambda log, model: frtkt.Classroom.of(log, model).mastery,
    "predict_scores": lambda log, _: frtkt.predict_scores(log, "scores.csv", TEST).to_dict(),
}


def written(folder):
    """Each size's file, with its scores beside it, and how often to time work on it."""
    for name, size in SIZES.items():
        made = frtkt.simulate_log(size)
        frtkt.write_log(made.log, folder / name)
        made.scores()[["student", "grade8"]].to_csv(folder / "scores.csv", index=False)
        print(f" {made.log}")
        yield name, 5 if size.students == 25 else 1


def timed(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times):.2f} s"


def commands_and_calls(_options, folder):
    with chdir(folder):
        for name, repeats in written(folder):
            for command in COMMANDS:
                words = ["-m", "frtkt_core", *shlex.split(command.format(log=name))]
                runs = sorted(in_new_process(*words)[:2] for _ in range(repeats))
                say(
                    f"frtkt {command.format(log='LOG')}",
                    "{:.2f} s, {:,.0f} MB".format(*runs[repeats // 2]),
                )
            say("read_log", timed(lambda name=name: frtkt.read_log(name), repeats))
            log, model = frtkt.read_log(name), frtkt.load_model("model.json")
            for title, call in CALLS.items():
                say(title, timed(partial(on_a_fresh_copy, call, log, model), repeats))


def on_a_fresh_copy(call, log, model):
    call(replace(log), model)


def pages(_options, folder):
    """The pages are opened in order, so each has what those before it have fitted."""
    if not CHROMIUM:
        return say("Skipped", "it needs Chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM)
        for name, _ in written(folder):
            with server(folder / name, folder=folder) as (url, _):
                user = Visitor(chromium, url, "test_scores").settle()
                start = time.perf_counter()
                user.upload("Upload scores", folder / "scores.csv")
                say("Test scores, from the upload", f"{time.perf_counter() - start:.2f} s")
                user.go("Data")
                for visit in ("first", "again"):
                    for page in PAGES:
                        say(f"To {page}, {visit}", f"{waited(user, user.link(page).click):.2f} s")
                user.go("Response time")
                times = [waited(user, partial(user.slide, "Cut 1", 1)) for _ in range(7)]
                say("A cut's key to the redrawn page", f"{statistics.median(times):.2f} s")
                drag_a_cut(user)
                user.context.close()
    return None
