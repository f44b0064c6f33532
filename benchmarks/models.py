"""The ratings, guess and slip by problem, and the tracker, each beside its rival in one run."""

import json
import subprocess
import time
from dataclasses import replace

import numpy as np

from benchmarks.false_positives import DRAWS, with_times
from benchmarks.measure import in_new_process, paper_sized, say, seconds
from benchmarks.peers import PYBKT_ROWS, peer_file
from frtkt_core import (
    BktSettings,
    Parameters,
    ParameterSet,
    Settings,
    Simulation,
    Study,
    Tracker,
    TutorSettings,
    compare,
    fit_bkt,
    fit_model,
    read_log,
    replay,
    simulate_log,
    write_log,
)
from frtkt_core.stats.significance import ALPHA

UPDATES = 20_000
MULTIGS = (
    PYBKT_ROWS
    + """
start = time.perf_counter()
Model(seed=0).fit(data=rows, multigs="problem")
print(time.perf_counter() - start)
"""
)
ROSTER = (
    PYBKT_ROWS
    + f"""
from pyBKT.models import Roster
model = Model(seed=0)
model.fit(data=rows[rows.skill_name == "k1"])
roster = Roster(students=["s"], skills="k1", model=model)
start = time.perf_counter()
for number in range({UPDATES}):
    roster.update_state("k1", "s", number % 2)
print((time.perf_counter() - start) / {UPDATES})
"""
)


def run(options, folder):
    large = paper_sized(10)
    took, _ = seconds(lambda: fit_model(replace(large)), 3)
    say("fit_model, 5,000,000 answers", f"{took:.1f} s")
    write_log(large, folder / "log.parquet")
    command = ("-m", "frtkt_core", "fit", folder / "log.parquet", "--out", folder / "model.json")
    took, megabytes, _ = sorted(in_new_process(*command) for _ in range(3))[1]
    held = ", ".join(json.loads((folder / "model.json").read_text())["model"]["parts"])
    say("frtkt fit, 5,000,000 answers from Parquet", f"{took:.1f} s, {megabytes:,.0f} MB: {held}")
    if not options.logs:
        return say("The rest is skipped", "give --logs")
    log, times = read_log(options.logs / "assist17.csv"), {}
    for name in ("boosted", "ratings_time"):
        times[name], result = seconds(
            lambda name=name: compare(replace(log), Settings(models=name)), 3
        )
        ratio = times["boosted"] / times[name]
        say(
            f"Five folds of assist17 with {name}",
            f"{times[name]:.2f} s, {ratio:.0f}x, {result.models[name]}",
        )
    train = read_log(options.logs / "gervet09-train.tsv")

    def pybkt(script):
        command = [options.pybkt, "-c", script, peer_file(train, folder)]
        return float(subprocess.check_output(command, text=True).splitlines()[-1])

    took, _ = seconds(lambda: fit_bkt(replace(train), BktSettings(guess_slip_by="problem")))
    say("Guess and slip by problem on gervet09", f"{took:.2f} s")
    if options.pybkt:
        theirs = pybkt(MULTIGS)
        say("  pyBKT's multigs", f"{theirs:.1f} s, {theirs / took:.0f}x")
    tracker, rows = Tracker(fit_model(log)), log.answers.sample(UPDATES, random_state=0)
    rows = rows[["skill", "correct", "problem", "response_time"]].to_numpy().tolist()
    for turn in range(11):
        start = time.perf_counter()
        for row in rows:
            tracker.update("one student", *row)
        if turn in (0, 10):
            took = (time.perf_counter() - start) / UPDATES
            say(f"A tracker's update, after {turn * UPDATES:,} answers", f"{1e6 * took:.1f} µs")
    took, _ = seconds(lambda: [tracker.predict("one student", row[0], row[2]) for row in rows], 1)
    say("A tracker's prediction", f"{1e6 * took / UPDATES:.1f} µs")
    return options.pybkt and say("  pyBKT's Roster.update_state", f"{1e6 * pybkt(ROSTER):.1f} µs")


def noise(options, _folder):
    """How often `ratings_time` wins the paired test against `ratings` when times are random."""
    logs = {"a simulated class of 25": simulate_log(Simulation(25, 3750)).log}
    for name in ("assist09-250-students.csv", "statistics-practice.csv") if options.logs else ():
        logs[name] = read_log(options.logs / name)
    for name, log in logs.items():
        wins = []
        for seed in range(DRAWS):
            times = np.random.default_rng(seed).lognormal(3, 1, len(log)).round(3)
            result = compare(
                with_times(log, lambda _, times=times: times), Settings(models="ratings_time")
            )
            test = result.test("ratings_time", "ratings")
            wins.append(test.t < 0 and test.p < ALPHA)
        say(f"Random times on {name}, {DRAWS} draws", f"{np.mean(wins):.1%}")


def replays(_options, _folder):
    """Both early exits, once the models of each fold are fitted."""
    tutor = TutorSettings(ParameterSet(every=Parameters(prior=0.1)))
    for times in (1, 10):
        study = Study(paper_sized(times))
        study.compare(Settings(models="ratings"))
        start = time.perf_counter()
        replay(study, tutor).with_details()
        say(f"The early exits, {len(study.log):,} answers", f"{time.perf_counter() - start:.2f} s")
