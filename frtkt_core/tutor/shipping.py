"""The file to give a tutor: today's, with new values in it, and what it would do as it stands."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from frtkt_core.arguments import configured, taken_for
from frtkt_core.arrays import Floats, Mask
from frtkt_core.bkt import BktFit, Parameters
from frtkt_core.bkt.diagnostics import FEW_STUDENTS
from frtkt_core.bkt.settings import PARAMETERS
from frtkt_core.caching import cached
from frtkt_core.errors import counted, quoted, require
from frtkt_core.files import to_json
from frtkt_core.log.export import labelled
from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.models.serving.stopping import USUAL_MASTERY, StopRule
from frtkt_core.models.settings import Settings
from frtkt_core.reading.read import AnyLog
from frtkt_core.result import Result
from frtkt_core.study import Study
from frtkt_core.study.split import Split
from frtkt_core.tutor import mending
from frtkt_core.tutor.change import Change
from frtkt_core.tutor.expectation import thresholds
from frtkt_core.tutor.formats import FORMATS
from frtkt_core.tutor.player import Player
from frtkt_core.tutor.settings import TutorSettings

RESAMPLES, WIDEST = 40, 0.7
UNCERTAIN, NO_LEARNING = "uncertain", "the log cannot show learning"
UNSAFE = {
    **mending.FAULTS,
    UNCERTAIN: f"Under {FEW_STUDENTS} students answered, or the answers leave the values open.",
    NO_LEARNING: "No student gave it three answers, so its learn rate is a guess.",
}
FITTED, LOWERED, TODAYS, POOLED = "fitted", "prior lowered", "today's values", "fit to all skills"
NOT_MET, NO_EXIT, EDITED, SAME_VALUES = "not in the log", "no exit", "edited", "as before"
SOURCES = {
    LOWERED: "The prior is lowered, so that it takes two right answers",
    TODAYS: "Today's values are kept, as the fit is unsafe or uncertain",
    POOLED: "The fit to all skills stands in, as their own is unsafe or uncertain",
    NO_EXIT: "These have no exit, as it would break the promise or the log is too thin to tell",
    NOT_MET: "These are as they were, as they are not in the log",
}
"""What each `source` of a skill's values means, where that needs saying."""
_VALUES = list(PARAMETERS)


@dataclass(frozen=True, eq=False, repr=False)
class Shipment(Result):
    """Parameters to give a tutor. Make one with `fit_parameters`, and write it with `text`.

    `table` has the values, `changes` sets them beside today's, and `change` is what they would do.

    Attributes:
        rule: The rule that they carry out: a threshold of KT, or an early exit by its prediction.
        format: The format, which is a key of `FORMATS`.
        mend: Whether a skill that would misbehave is mended.
        columns: Any columns that the settings let parameters differ by, which no file can hold.
    """

    split: Split
    fit: BktFit
    tutor: TutorSettings
    rule: StopRule
    format: str
    mend: bool
    columns: dict[str, str]

    def __post_init__(self) -> None:
        cause = f"{quoted([self.format])} is no format."
        require(self.format in FORMATS, f"{cause} Give one of {', '.join(FORMATS)}.")
        require(
            self.rule.of_kt and not (self.rule.today and self.rule.rule != "predicted"),
            f"Stopping at {self.rule} is no threshold of KT. Choose mastery or predicted.",
        )
        require(
            self.format == "csv" or not self.rule.today,
            f"{FORMATS[self.format].label} cannot hold an early exit. Give the format csv.",
        )

    def __repr__(self) -> str:
        return f"Shipment({counted(len(self.table), 'skill')}, {self.rule})"

    @property
    def simulated(self) -> bool:
        return self.split.log.simulated

    @cached
    def run_as(self) -> StopRule:
        """The rule as its tutor runs it. OATutor has one threshold, and waits for no answer."""
        if self.format != "oatutor":
            return self.rule
        return StopRule("mastery", one_threshold(self.rule, self.tutor), least=0)

    @property
    def file_name(self) -> str:
        """A usual name for the file."""
        return "early-exit.csv" if self.rule.today else FORMATS[self.format].file

    @cached
    def table(self) -> pd.DataFrame:
        """A row a `skill`, under the tutor's own name for it, with its parameters.

        It has its `threshold` of mastery or, for an early exit, the prediction at which to `exit`.
        Then come its `students`, the `source` of its values, `why` they are not as fitted, and any
        reasons that they are still `unsafe`.
        """
        rows = self._fitted.copy()
        rows["source"], rows["why"] = np.where(rows["students"] > 0, FITTED, NOT_MET), ""
        rows.loc[rows["students"] == 0, _VALUES] = self._todays[rows["students"] == 0]
        doubts = self._doubts(rows)
        if self.rule.today:
            rows = self._with_exits(rows, doubts).assign(unsafe="")
        else:
            rows["threshold"] = self._thresholds(rows)
            rows = self._mended(rows, doubts) if self.mend else rows
            flags = mending.faults(rows[_VALUES].to_numpy(), rows["threshold"].to_numpy())
            as_fitted = rows["source"].isin([FITTED, LOWERED])
            flags |= {name: doubts[name] & as_fitted for name in doubts}
            rows["unsafe"] = _named({name: flags[name] & (rows["students"] > 0) for name in flags})
        rows.loc[rows["held"] & (rows["source"] == FITTED), "source"] = EDITED
        if self._least:
            rows["least"] = self._least
        names = _VALUES if self.fit.settings.forgets or rows["forget"].any() else _VALUES[:-1]
        stopping = ["threshold", "exit", "in_a_row", "least"]
        table = rows.filter(["skill", *names, *stopping, "students", "source", "why", "unsafe"])
        for name, cells in self._other_columns.items():
            if name not in table:
                table[name] = table["skill"].map(cells)
        return table

    @property
    def _other_columns(self) -> dict[str, dict[str, str]]:
        return self.tutor.parameters.others if self.tutor.parameters else {}

    @property
    def _least(self) -> int:
        """The answers that the file's rule waits for, if that could hold it up, or else 0."""
        today = self.rule.today
        least = min(self.rule.least, today.least) if today and today.today else self.run_as.least
        return least * bool(replace(self.run_as, least=least).waits)

    def _with_exits(self, rows: pd.DataFrame, doubts: dict[str, Mask]) -> pd.DataFrame:
        """Give each skill its exit. If today has exits, its values stay and those are lowered."""
        today = self.rule.today
        assert today
        breaks = rows["in_log"].isin(self.rule.no_exit)
        rows["why"] = _named({**doubts, "breaks the promise": breaks})
        rows.loc[(rows["why"] != "") & (rows["students"] > 0), "source"] = NO_EXIT
        rows["exit"] = pd.Series(self.rule.value, rows.index).where(rows["source"] == FITTED)
        if today.today and today.parameters:
            rows["exit"] = np.fmin(rows["exit"], rows["skill"].map(today.parameters.exits))
            rows[_VALUES], today = self._todays, today.today
            rows["source"] = np.where(rows["exit"].isna(), NO_EXIT, SAME_VALUES)
        return rows.assign(in_a_row=int(today.value)) if today.rule == "in_a_row" else rows

    @cached
    def changes(self) -> pd.DataFrame:
        """`table`, with each of today's values after the new one, as in `prior_today`.

        With a threshold, `right_needed` is how many right answers in a row master the skill.
        """
        table, today = self.table.copy(), self._todays
        for name in table.columns.intersection(_VALUES) if self.tutor.parameters else ():
            table.insert(table.columns.get_loc(name) + 1, f"{name}_today", today[name])
        if "threshold" in table:
            new = table.reindex(columns=_VALUES, fill_value=0.0).to_numpy()
            needed = mending.right_needed(new, table["threshold"].to_numpy())
            table.insert(1, "right_needed", needed)
            if self.tutor.todays_rule.kind.given:
                needed = mending.right_needed(today.fillna(0).to_numpy(), self._todays_thresholds)
                needed[today["prior"].isna()] = np.nan
                table.insert(2, "right_needed_today", needed)
        return table.drop(columns=list(self._other_columns))

    @cached
    def change(self) -> Change:
        """What this very file would do to the students that it was fitted to, against today."""
        table = self.table.set_index("skill")
        rows = table.reindex(columns=_VALUES, fill_value=0.0).to_numpy().tolist()
        own = {name: Parameters(*row) for name, row in zip(table.index, rows, strict=True)}
        thresholds = dict(table.get("threshold", pd.Series()).dropna())
        exits = dict(table.get("exit", pd.Series()).dropna())
        file = ParameterSet(own, self.fit.pooled, thresholds=thresholds, exits=exits)
        player = Player.of(self.split, self.tutor.parameters, held_out=False)
        today, stops = player.today(self.tutor)
        rule = StopRule("given_mastery", USUAL_MASTERY, least=self.run_as.least, parameters=file)
        if self.rule.today:
            without = tuple(table.index[table["exit"].isna()])
            rule = replace(
                self.rule, today=today, no_exit=without, least=self._least, parameters=file
            )
        return Change.of(player, self.run_as, stops, player.stops(rule), False)

    def with_details(self) -> Self:
        """Work out the figures that are otherwise left until they are asked for."""
        _ = self.change, self.changes
        return self

    def text(self, format: str | None = None) -> str:
        """The text of the file: `csv`, `oatutor`, `pybkt` or `hmm-scalable`.

        Only `csv` has the thresholds. The default is the format of today's file, or else `csv`.
        """
        own = replace(self, format=format) if format and format != self.format else self
        return FORMATS[own.format].write(labelled(own.table, self.simulated))

    def thresholds_json(self) -> str:
        """JSON of each skill's threshold of mastery, by its name."""
        require("threshold" in self.table, "An early exit has no thresholds. Its table has it all.")
        return to_json(dict(zip(self.table["skill"], self.table["threshold"], strict=True)))

    @cached
    def _fitted(self) -> pd.DataFrame:
        """The fit, with a row for each skill of the file, and its name `in_log` if it has one."""
        given, fit = self.tutor.parameters, self.fit
        table = fit.summary().rename(columns={"skill": "in_log"})
        table = table.reindex(columns=["in_log", *_VALUES, "students", "flags"], fill_value=0.0)
        table["held"] = ~fit.rules.free[fit.seen][:, :4].all(axis=1)
        table["held_prior"] = ~fit.rules.free[fit.seen][:, 0]
        keys = [(given and given.key(name)) or name for name in table["in_log"]]
        names = [*(given.skills if given else ()), *(keys if not given or given.every else ())]
        table = table.set_axis(keys).groupby(level=0).first().reindex(dict.fromkeys(names))
        empty = {"students": 0, "flags": "", "held": False, "held_prior": False}
        table = table.fillna(empty).astype({"students": int, "held": bool, "held_prior": bool})
        return table.reset_index(names="skill")

    @cached
    def _todays(self) -> pd.DataFrame:
        """Today's values for each skill of the file, or NaN."""
        given, names = self.tutor.parameters, pd.Index(self._fitted["skill"])
        return pd.DataFrame(given.rows(names) if given else np.nan, self._fitted.index, _VALUES)

    @cached
    def _todays_thresholds(self) -> Floats:
        given = self.tutor.todays_rule.parameters
        own = self._fitted["skill"].map(given.thresholds if given else {})
        return np.asarray(own.astype(float).fillna(_usual_mastery(self.tutor)))

    def _thresholds(self, rows: pd.DataFrame) -> Floats:
        if self.run_as.kind.given:
            return self._todays_thresholds
        new = thresholds(self.run_as, rows[_VALUES].to_numpy())
        one_for_all = self.format == "oatutor"
        return np.where((rows["students"] > 0) | one_for_all, new, self._todays_thresholds)

    def _doubts(self, rows: pd.DataFrame) -> dict[str, Mask]:
        """Which skills the log cannot identify."""
        short = rows["flags"].str.contains("short sequences")
        uncertain = rows["flags"].str.contains("few students|all answers alike")
        if not self.rule.today:  # beside an early exit, a doubtful value can do little harm
            wide = (self.fit.spreads(RESAMPLES) > WIDEST).any(axis=1)
            uncertain |= rows["in_log"].isin(self.fit.forest.log.skills[wide])
        return {UNCERTAIN: (uncertain & ~short).to_numpy(), NO_LEARNING: short.to_numpy()}

    def _mended(self, rows: pd.DataFrame, doubts: dict[str, Mask]) -> pd.DataFrame:
        """Lower each prior that is too high, and replace the values that this cannot mend.

        A value that the user holds stays as it is.
        """
        values, threshold = rows[_VALUES].to_numpy(), rows["threshold"].to_numpy()
        lowered = mending.with_lower_priors(values, threshold)
        why = mending.faults(values, threshold)
        met, mends = rows["students"].to_numpy() > 0, mending.are_sound(lowered, threshold)
        lower = met & mends & (lowered[:, 0] < values[:, 0]) & ~rows["held_prior"]
        rows.loc[lower, _VALUES], rows.loc[lower, "source"] = lowered[lower], LOWERED
        other = met & (~mends | doubts[UNCERTAIN] | doubts[NO_LEARNING]) & ~rows["held"]
        if self.run_as.rule == "predicted":
            rows.loc[other, "threshold"] = self._todays_thresholds[other]
        if self.tutor.parameters:
            rows.loc[other, _VALUES], rows.loc[other, "source"] = self._todays[other], TODAYS
        elif doubts[NO_LEARNING][met].all():  # then the fit to all skills is no better
            other &= False
        else:
            pooled = np.tile(self.fit.pooled.row(), (other.sum(), 1))
            pooled = mending.with_lower_priors(pooled, rows["threshold"].to_numpy()[other])
            rows.loc[other, _VALUES], rows.loc[other, "source"] = pooled, POOLED
        return rows.assign(why=pd.Series(_named(why | doubts)).where(lower | other, ""))


def _named(flags: dict[str, Mask]) -> list[str]:
    """For each row, the names of its flags with commas between."""
    return [", ".join(np.array(list(flags))[row]) for row in np.column_stack(list(flags.values()))]


def _usual_mastery(tutor: TutorSettings) -> float:
    today = tutor.todays_rule
    return today.value if today.rule in ("mastery", "given_mastery") else USUAL_MASTERY


def one_threshold(rule: StopRule, tutor: TutorSettings) -> float:
    """The mastery for a tutor that has one threshold for all skills: the rule's, or today's."""
    return _usual_mastery(tutor) if rule.rule == "predicted" else rule.value


def rule_to_ship(tutor: TutorSettings) -> StopRule:
    """The chosen rule if a BKT tutor can run it, or else today's threshold of mastery, or 0.95."""
    if tutor.chosen and tutor.chosen.of_kt and not tutor.chosen.kind.given:
        return tutor.chosen
    today = tutor.todays_rule
    return today if today.kind.given else StopRule("mastery", _usual_mastery(tutor))


def fit_parameters(
    log: AnyLog | Study,
    rule: StopRule | str | None = None,
    settings: Settings | None = None,
    least: int | None = None,
    *,
    tutor: TutorSettings | None = None,
    format: str | None = None,
    mend: bool = True,
    **keywords: Any,
) -> Shipment:
    """Fit each single skill to all students, for a tutor that stops by a rule of KT.

    Args:
        log: A `Log`, a DataFrame, a path or a `Study`.
        rule: A rule of `mastery` or `predicted`, or the early exit that `replay` suggests. The
            default is today's threshold, or a mastery of 0.95.
        settings: How to fit BKT, and which students and skills to keep.
        least: The fewest answers on a skill that the tutor waits for.
        tutor: Today's rule, and today's parameters, whose file is written again with new values.
        format: The format, if it is not that of today's file.
        mend: Whether to mend a skill that could be mastered before two right answers, on a wrong
            one or never, or that the log cannot identify.

    >>> fit_parameters("log.csv", StopRule("mastery", 0.95)).text("oatutor")
    """
    tutor = configured(TutorSettings, tutor, taken_for(TutorSettings, keywords))
    settings = configured(Settings, settings, keywords)
    rule = StopRule.parsed(rule or rule_to_ship(tutor))
    split = Study.of(log, settings).split(settings)
    if tutor.parameters:
        tutor.parameters.matched(split.log.single_skills)
    if rule.today:
        tutor = replace(tutor, today=tutor.today or (None if tutor.parameters else rule.today))
    usual = tutor.parameters.format if tutor.parameters and not rule.today else ""
    rule = replace(rule, least=max(rule.least, least or tutor.least))
    fit = split.whole.single_skill_bkt(settings.bkt)
    return Shipment(split, fit, tutor, rule, format or usual or "csv", mend, settings.bkt.columns)
