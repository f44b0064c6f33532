"""BKT on the Gervet training set, against other programs at their defaults."""

import json
import re
import statistics
import subprocess
from dataclasses import replace

import numpy as np

from benchmarks.measure import say, seconds
from frtkt_core import BktSettings, fit_bkt, read_log
from frtkt_core.bkt import trace_log

PYBKT_ROWS = """
import json, sys, time
import pandas as pd
from pyBKT.models import Model
rows = pd.read_csv(sys.argv[1], sep="\\t", names=["correct", "user_id", "problem", "skill_name"])
rows = rows.assign(correct=2 - rows.correct, order_id=rows.index)
"""
PYBKT = (
    PYBKT_ROWS
    + """
model = Model(seed=0)
start = time.perf_counter()
model.fit(data=rows)
took = time.perf_counter() - start
value = model.params()["value"].droplevel(2).unstack()[["prior", "learns", "guesses", "slips"]]
print(json.dumps([took, dict(zip(value.index, value.to_numpy().tolist()))]))
"""
)


def likelihood(log, found):
    """Every program's parameters are scored by the same code."""
    parameters = np.array([[*found[f"k{code}"], 0] for code in range(len(log.skills))])
    return np.log(np.abs(1 - log.correct - trace_log(log, parameters).predicted)).sum()


def hmm_scalable(program, data):
    model, times = data.with_name("model.txt"), []
    for _ in range(5):
        said = subprocess.check_output([program, "-s", "1.1", "-P", "1", data, model], text=True)
        times.append(float(re.search(r"fit ([\d.]+)", said)[1]))
    found = {}
    for name, *rows in re.findall(r"\t(k\d+)\nPI\t(.+)\nA\t(.+)\nB\t(.+)", model.read_text()):
        start, move, emit = ([float(cell) for cell in row.split()] for row in rows)
        found[name] = [start[0], move[2], emit[2], emit[1]]
    return statistics.median(times), found


def pybkt(python, data):
    return json.loads(
        subprocess.check_output([python, "-c", PYBKT, data], text=True).splitlines()[-1]
    )


def peer_file(log, folder):
    columns = zip(2 - log.correct, log.student, log.problem, log.skill, strict=True)
    (folder / "data.txt").write_text("".join("{}\ts{}\tp{}\tk{}\n".format(*row) for row in columns))
    return folder / "data.txt"


def run(options, folder):
    if not options.logs:
        return say("Skipped", "give --logs")
    log = read_log(options.logs / "gervet09-train.tsv")
    data = peer_file(log, folder)
    peers = {}
    for name, fit, path in (
        ("hmm-scalable", hmm_scalable, options.hmm_scalable),
        ("pyBKT", pybkt, options.pybkt),
    ):
        if path:
            peers[name], found = fit(path, data)
            say(name, f"{peers[name]:.3f} s, log-likelihood {likelihood(log, found):,.0f}")
    for name, settings in (("paper's fit", BktSettings.paper()), ("default fit", BktSettings())):
        fresh = [replace(log) for _ in range(22)]  # so that no fit finds another's arrays
        took, fit = seconds(lambda logs=fresh, how=settings: fit_bkt(logs.pop(), how), 21)
        ratios = "".join(f", {time / took:.0f}x {peer}" for peer, time in peers.items())
        say(f"frtkt, {name}", f"{took:.4f} s, log-likelihood {fit.log_likelihood:,.0f}{ratios}")
    return None
