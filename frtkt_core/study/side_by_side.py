"""Several logs' results side by side, and what time adds over all of them."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.caching import cached
from frtkt_core.errors import counted, quoted, require
from frtkt_core.evidence import bin_names
from frtkt_core.log.export import labelled
from frtkt_core.models.settings import Settings
from frtkt_core.result import Result
from frtkt_core.stats.pooling import FEWEST_LOGS, Pooled, pool
from frtkt_core.stats.significance import ALPHA, gain_text
from frtkt_core.study.comparison import WITH_TIME, Comparison

_COUNTS = "answers", "students", "skills", "problems", "timed", "correct_rate", "median_seconds"


@dataclass(frozen=True)
class Gain:
    """How far time lowers one model's RMSE, with a 95% `interval` and the jackknife's variance."""

    gain: float
    interval: tuple[float, float]
    variance: float


@dataclass(frozen=True)
class LogResult:
    """What one log's comparison found. It holds no student.

    Attributes:
        identity: A hash of the log's counts, by which the same log is known again.
        settings: Its settings, in words.
        rmse: That of `frt`, `kt` and `combined`.
        t, p: The paper's paired test of `combined` against `kt`.
        time_adds: The gain over `kt`, `kt_history` and any `ratings`.
        table: By time bin, the share of next answers that are right, and its 95% interval.
    """

    name: str
    identity: str
    settings: str
    exploratory: bool
    simulated: bool
    answers: int
    students: int
    rmse: dict[str, float]
    t: float
    p: float
    verdict: str
    time_adds: dict[str, Gain]
    table: dict[str, tuple[float, float | None, float | None]]

    @classmethod
    def from_comparison(cls, name: str, result: Comparison) -> Self:
        require(result.timed, f"{name} has no response times, so time adds nothing. Leave it out.")
        logs = {part: log.summary() for part, log in result.split.given.items()}
        return cls.from_record(name, {**result.main_figures(), "logs": logs}, result.settings)

    @classmethod
    def from_record(cls, name: str, record: Mapping[str, Any], settings: Settings) -> Self:
        """From what `results.json` holds, with the settings that it records."""
        counts = [[log[key] for key in _COUNTS] for log in record["logs"].values()]
        paper = next(each for each in record["tests"] if each["kind"] == "paper")
        shares = zip(record["table"], record["table_intervals"], strict=True)
        rows = [(share, *interval) for share, interval in shares]
        return cls(
            name=name,
            identity=hashlib.sha256(json.dumps(counts).encode()).hexdigest()[:16],
            settings=settings.describe("test" in record["logs"]),
            **{
                n: record[n] for n in ("exploratory", "simulated", "answers", "students", "verdict")
            },
            rmse={model: record["models"][model]["rmse"] for model in ("frt", "kt", "combined")},
            t=paper["t"],
            p=paper["p"],
            time_adds={
                base: Gain(own["gain"], tuple(own["interval"]), own["variance"])
                for base, own in record["time_adds"].items()
            },
            table=dict(zip(bin_names(settings.cuts, settings.scale), rows, strict=True)),
        )

    def beside(self, kept: Iterable["LogResult"]) -> list["LogResult"]:
        """The kept results, and this one in place of any of the same log or that it corrects.

        A corrected log has the name of the faulty one, and as many students.
        """
        alike = (self.name, self.students)
        return once_each([*(self if (k.name, k.students) == alike else k for k in kept), self])


def once_each(results: Iterable[LogResult]) -> list[LogResult]:
    """The last result of each log, in the place of its first."""
    return list({each.identity: each for each in results}.values())


@dataclass(frozen=True, eq=False, repr=False)
class Across(Result):
    """What time adds in each of several logs, and over all. Make one with `across`.

    Start from `summary()`, `pooled` and `plot()`.

    Attributes:
        logs: Each log's result.
        repeated: The names of any that were left out for a later result of the same log.
    """

    logs: tuple[LogResult, ...]
    repeated: tuple[str, ...] = ()

    @classmethod
    def from_results(cls, results: Iterable[LogResult]) -> Self:
        """Each log counts once, under a name of its own."""
        results, logs, taken = list(results), [], Counter[str]()
        require(results, "No log was given. Give several, or their results.json.")
        for each in (kept := once_each(results)):
            taken[each.name] += 1
            number = f" ({taken[each.name]})" * (taken[each.name] > 1)
            logs.append(replace(each, name=each.name + number))
        repeated = [each.name for each in results if not any(each is other for other in kept)]
        return cls(tuple(logs), tuple(repeated))

    def __repr__(self) -> str:
        return f"Across({counted(len(self.logs), 'log')})"

    @property
    def simulated(self) -> bool:
        return any(each.simulated for each in self.logs)

    @property
    def bases(self) -> list[str]:
        """The models to which some log has added time."""
        return [base for base in WITH_TIME if any(base in each.time_adds for each in self.logs)]

    @cached
    def pooled(self) -> dict[str, Pooled]:
        """By base, the gain over all of the logs, if there are three and none lacks it."""
        found = {}
        for base in self.bases:
            gains = [each.time_adds[base] for each in self.logs if base in each.time_adds]
            if len(gains) == len(self.logs) >= FEWEST_LOGS:
                found[base] = pool(*np.array([(each.gain, each.variance) for each in gains]).T)
        return found

    def summary(self) -> pd.DataFrame:
        """A row a `log`: its size, the three RMSEs, the paper's test, the verdict and any marks."""
        rows = [
            {"log": each.name, "answers": each.answers, "students": each.students, **each.rmse}
            | {"t": each.t, "p": each.p, "verdict": each.verdict, "marks": self.marks(each)}
            | {"settings": each.settings}
            for each in self.logs
        ]
        return pd.DataFrame(rows)

    def gains(self) -> pd.DataFrame:
        """For each `base`, the `gain` from `low` to `high` in each `log`.

        A row's `kind` is `log` or, in the last two rows of a base, `pooled` and `next_log`.
        """
        rows: list[tuple[Any, ...]] = []
        for base in self.bases:
            for each in (each for each in self.logs if base in each.time_adds):
                own = each.time_adds[base]
                rows.append((base, "log", each.name, own.gain, *own.interval, self.marks(each)))
            if both := self.pooled.get(base):
                rows.append((base, "pooled", "All together", both.gain, *both.interval, ""))
                rows.append((base, "next_log", "Another tutor", both.gain, *both.next_log, ""))
        table = pd.DataFrame(rows, columns=["base", "kind", "log", "gain", "low", "high", "marks"])
        return labelled(table, self.simulated)

    def time_table(self) -> pd.DataFrame:
        """For each `log` and time `bin`, the share right next as `value`, `low` and `high`."""
        rows = [(each.name, name, *own) for each in self.logs for name, own in each.table.items()]
        table = pd.DataFrame(rows, columns=["log", "bin", "value", "low", "high"])
        return labelled(table.astype({"low": float, "high": float}), self.simulated)

    def marks(self, log: LogResult) -> str:
        """Whether a log's result is simulated, exploratory, or under other settings than most."""
        usual = Counter(each.settings for each in self.logs).most_common(1)[0][0]
        marks = {"simulated": log.simulated, "exploratory": log.exploratory}
        marks["other settings"] = log.settings != usual
        return ", ".join(filter(marks.get, marks))

    @property
    def headline(self) -> str:
        helps = sum(each.verdict == "helps" for each in self.logs)
        logs = counted(len(self.logs), "log")
        return f"Response time clearly helps knowledge tracing in {helps or 'none'} of {logs}."

    @property
    def detail(self) -> str:
        """Whether the logs agree, and what to expect of another."""
        if not (both := self.pooled.get("kt")):
            return f"It takes {FEWEST_LOGS} logs to pool them, so these are only side by side."
        low, high, least, most = map(gain_text, (*both.interval, *both.next_log))
        differ = both.p_alike < ALPHA
        agree = "differ by more than chance" if differ else "agree, as far as can be told"
        said = (
            f"The logs {agree}. Over all, time lowers KT's error by {gain_text(both.gain)} (95% "
            f"interval {low} to {high}). Of another tutor, expect {least} to {most}."
        )
        if both.interval[0] <= 0 and any(each.verdict == "helps" for each in self.logs):
            said += " So the average over tutors is uncertain. Each log's own gain still stands."
        return said

    @property
    def notes(self) -> list[str]:
        """What a reader should know of the logs that were pooled."""
        notes = [
            f"{quoted([name])} was given again. The later result counts." for name in self.repeated
        ]
        notes += [
            f"{quoted([each.name])} has another log's name. If it corrects that log, leave one out."
            for each in self.logs
            if each.name.removesuffix(" (2)") in {other.name for other in self.logs} - {each.name}
        ]
        lacking = [each.name for each in self.logs if "ratings" not in each.time_adds]
        if lacking and "ratings" in self.bases:
            notes.append(
                f"The ratings are not pooled, as they were not fitted to {quoted(lacking)}. "
                "Compare each with --models ratings_time."
            )
        for each in filter(self.marks, self.logs):
            notes.append(f"{quoted([each.name])} is marked {self.marks(each)}: {each.settings}.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """The results as plain values, as `frtkt across --json` prints them."""
        return {
            "sentence": f"{self.headline} {self.detail}",
            "logs": {each.name: asdict(each) | {"marks": self.marks(each)} for each in self.logs},
            "pooled": {base: asdict(each) for base, each in self.pooled.items()} or None,
            "simulated": self.simulated,
            "notes": self.notes,
        }
