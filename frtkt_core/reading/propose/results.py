"""What a log's results mean, what unit its times are in, and whether its rows are retries."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.errors import Doubt, counted, quoted, require
from frtkt_core.log.audit import TimeUnit
from frtkt_core.log.log import problems_recur
from frtkt_core.log.names import bare
from frtkt_core.reading.apply.repeats import task_of
from frtkt_core.reading.apply.role_cells import Results, RoleCells
from frtkt_core.reading.apply.rows import Rows
from frtkt_core.reading.cells.marks import RIGHT, WRONG
from frtkt_core.reading.cells.numbers import NAMES
from frtkt_core.reading.edits import Edits, asking
from frtkt_core.reading.layouts import EXPORT
from frtkt_core.reading.plan import Basis, TablePlan, ValuePlan
from frtkt_core.reading.vocabulary import SECONDS_IN, unit_of, unnamed

FEW_ROWS, MOST_LISTED = 30, 12
"""With more numbers than `MOST_LISTED`, they are shares of full marks and the plan omits them."""
SHORTEST_MEDIAN, LONGEST_MEDIAN, HOUR, FAR_APART = 0.25, 300, 3600, 100


_LONG = "which is long for seconds"


def is_a_scale(seen: Floats, full: float) -> bool:
    """Whether these distinct numbers are marks out of `full`, and not codes."""
    return bool(len(seen) > 2 and seen.min() >= 0 and seen.max() <= full)


def for_files(doubt: Doubt, files: list[str], everywhere: bool) -> Doubt:
    """A doubt about several files. Its answers hold for them alone, unless `everywhere`."""
    more = f" The same goes for {counted(len(files) - 1, 'more file')}." * (len(files) > 1)
    own = {label: {"files": dict.fromkeys(files, each)} for label, each in doubt.choices.items()}
    return replace(doubt, text=doubt.text + more, choices=doubt.choices if everywhere else own)


def with_values(
    cells: RoleCells, live: Mask, plans: list[TablePlan], edits: Sequence[Edits], alone: bool
) -> tuple[list[TablePlan], list[Doubt]]:
    """Each file's plan with its values and full marks, and the doubts where those are open.

    Only the `live` rows decide. The files are `alone` if the log has no others.
    """
    if not cells.results:
        return plans, []
    finder, found = _ValueFinder(cells.results[0], live, cells.layout.credits), []
    known: dict[object, tuple[TablePlan, Doubt | None]] = {}
    asked: dict[object, tuple[Doubt, list[str]]] = {}
    for plan, own, (file, rows) in zip(plans, edits, cells.row_numbers.spans(), strict=True):
        used, said = finder.used_in(rows), own.own_and_general("correct_value")
        key = used.tobytes(), rows.stop - rows.start < FEW_ROWS, said, *own.about("value").values()
        if own.pinned or key not in known:
            known[key] = (own.pinned, None) if own.pinned else finder.read(own, used, rows)
        same, doubt = known[key]
        plan = replace(plan, values=same.values, full_marks=same.full_marks)
        found.append(replace(plan, correct_value=same.correct_value))
        if doubt:
            asked.setdefault(doubt.guess, (doubt, []))[1].append(file)
    everywhere = alone and len(asked) == 1 and not any(e.value("correct_value") for e in edits)
    return found, [for_files(doubt, files, everywhere) for doubt, files in asked.values()]


class _ValueFinder:
    """Works out what each result means. A mask named `used` picks the cells that one file has."""

    def __init__(self, results: Results, live: Mask, codes: Mapping[str, float | None]) -> None:
        self.results, self.live, self.values = results, live, _with_words(results)
        self.codes = {text: ValuePlan(text, credit, "layout") for text, credit in codes.items()}
        self.anywhere = self.used_in(slice(None))

    def used_in(self, rows: slice) -> Mask:
        counts = np.bincount(self.results.codes[rows][self.live[rows]], minlength=len(self.values))
        return np.asarray((counts > 0) & (self.results.names != ""))

    def read(self, edits: Edits, used: Mask, rows: slice) -> tuple[TablePlan, Doubt | None]:
        names, (own, general) = self.results.names, edits.own_and_general("correct_value")
        said = {self.results.of_text(text).names[0]: v for text, v in edits.values().items()}
        said = self.codes | {name: replace(each, text=name) for name, each in said.items()}
        rest, stray = used & ~np.isin(names, list(said)), self._has_both(self.anywhere)
        if not (own or general or self._has_both(rest)):  # one may be called right, as 2 beside 1
            right = [own.text for own in said.values() if (own.credit, own.basis) == (1, "user")]
            odd = self._odd(np.isin(names, right), not self._odd(rest, False).any())
            own = next(iter(names[odd]), None)
        all_words = np.isin(names[rest], RIGHT + WRONG).all()
        clear = self._has_both(rest) or (self.values[rest] == 0).all() or all_words or not general
        credit, full, value = self.values, 1.0, None
        if own or (general and self._bears_out(general, rest)):
            credit, full, value = self._given_that(own or general, used if own else rest)
        elif self._odd(rest, stray).any() or not clear:
            few = rows.stop - rows.start < FEW_ROWS
            if not (general and few and self._bears_out(general, self.anywhere)):
                return TablePlan(values=_listed(said)), self._which_is_correct(used, rows, general)
            credit, full, value = self._given_that(general, self.anywhere)
        if "" in said and not edits.about("value")[""].table and not (credit[rest] == 1).all():
            del said[""]  # what was said of all files' blanks is for those with no wrong answers
        numbers = ~np.isnan(self.results.numbers)
        differs = ~np.isclose(credit, self.results.shares(full), equal_nan=True)
        place = np.where(numbers, (rest & numbers).sum(), np.cumsum(rest & ~numbers))
        for at in np.flatnonzero(rest & (differs | (place <= MOST_LISTED))):
            share = None if np.isnan(credit[at]) else float(credit[at])
            said[names[at]] = ValuePlan(names[at], share, "guessed" if share is None else "named")
        return TablePlan(values=_listed(said), full_marks=full, correct_value=value), None

    def _has_both(self, used: Mask) -> bool:
        return bool((self.values[used] == 1).any() and (self.values[used] == 0).any())

    def _odd(self, used: Mask, words_are_blank: bool) -> Mask:
        """The cells that are not from 0 to 1. Beside right and wrong, a stray word is no result."""
        outside = (self.values < 0) | (self.values > 1)
        return np.asarray(used & (outside if words_are_blank else outside | np.isnan(self.values)))

    def _cells_like(self, value: str) -> tuple[Mask, float]:
        """Which cells are this value, and its number if it has one."""
        own = self.results.of_text(value)
        number = _with_words(own)[0]
        return (self.results.names == own.names[0]) | (self.values == number), number

    def _bears_out(self, value: str, used: Mask) -> bool:
        """Whether `value` can mean correct: it occurs, and no scale of marks runs past it."""
        right, full = self._cells_like(value)
        marks = np.unique(self.values[used & (self.values >= 0)])
        runs_on = (marks > full).any() and (marks < full).sum() > 1
        return bool((right & used).any() and not runs_on)

    def _given_that(self, value: str, used: Mask) -> tuple[Floats, float, str]:
        """Each cell's credit and the full marks, if `value` means correct or full marks.

        Among numbers, a word is no result, and nor is a negative code where 0 is wrong.
        """
        (right, full), values = self._cells_like(value), self.values
        if np.isnan(full):
            return np.where(used, right, np.nan), 1.0, value
        if full > 0 and (values[used] == 0).any():
            values = np.where(values < 0, np.nan, values)
        if is_a_scale(np.unique(values[used & ~np.isnan(values)]), full):
            return values / full, float(full), value
        return np.where(np.isnan(values), np.nan, right), 1.0, value

    def _which_is_correct(self, used: Mask, rows: slice, given: str | None) -> Doubt:
        results, odd = self.results, self._odd(used, self._has_both(self.anywhere))
        row = rows.start + int((odd[results.codes[rows]] & self.live[rows]).argmax())
        cells = pd.DataFrame({"value": self.values, "text": results.typed})[used]
        first = "last" if cells["value"].max() > 0 else "first"  # a word before what means wrong
        ordered = cells.sort_values(["value", "text"], ascending=False, na_position=first)
        values, codes = ordered["text"].unique(), (cells["value"] < 0) & (cells["value"] == 0).any()
        cause = f"which does not show that {quoted([given])} is correct" if given else "not 1 and 0"
        text = f"{results.column.place(row)}: the results are {quoted(values)}, {cause}. "
        text += "A negative one will count as no result. " * bool(codes.any())
        choices = {own: {"correct_value": own} for own in (*values[:200], given) if own}
        headed = not results.column.header.startswith(unnamed(0)[:-2])
        likely = headed and cells["value"][~codes].nunique() == 2
        text += "Which value means correct, or full marks?"
        return asking("correct_value", text, choices, likely)


def _with_words(results: Results) -> Floats:
    """Each cell's number, with 1 and 0 for the usual words."""
    words = [np.isin(results.names, RIGHT), np.isin(results.names, WRONG)]
    return np.select(words, [1, 0], results.numbers)


def _listed(values: dict[str, ValuePlan]) -> tuple[ValuePlan, ...]:
    return tuple(sorted(values.values(), key=lambda each: (-(each.credit or 0), each.text)))


def with_units(
    cells: RoleCells, plans: list[TablePlan], edits: Sequence[Edits], alone: bool
) -> tuple[list[TablePlan], list[Doubt]]:
    """Each file's plan with the unit of its times, and the doubts about those.

    A file names its unit in the header, in a row of units below it, or by its layout. Files share
    one median, and so one unit, unless their own are far apart.
    """
    if not cells.durations:
        return plans, []
    (column, values, _, in_seconds), layout = cells.durations[0], cells.layout
    declared = map(bare, [*layout.headers("response_time"), *layout.headers("prior_time")])
    by_layout = layout.known and bare(column.header) in declared
    usual = SECONDS_IN[layout.time_unit] if by_layout else None
    timed = np.flatnonzero((values > 0) & ~in_seconds & cells.live)
    parts = np.split(values[timed], np.searchsorted(timed, cells.row_numbers.starts[1:-1]))
    parts = [own[:: 1 + len(own) // 200_000] for own in parts]  # a sample will do
    medians = pd.Series([np.median(own) if len(own) else np.nan for own in parts])
    longer = medians > FAR_APART * medians.min()
    medians = medians.groupby(longer).transform("median")
    found, asked = [], defaultdict(list)
    for at, (file, rows) in enumerate(cells.row_numbers.spans()):
        header = next((plans[at].header[i] for i in plans[at].having("time")), column.header)
        below = bare(str(column.cells[rows.start])) if rows.stop > rows.start else ""
        seconds = unit_of(header) or SECONDS_IN.get(below) or usual
        stated = next((name for name in NAMES if SECONDS_IN[name] == seconds), None)
        unit, basis, why = _unit(edits[at], stated, medians[at], longer.any())
        found.append(replace(plans[at], unit=unit, unit_basis=basis))
        if why:
            asked[medians[at], why].append(file)
    everywhere = alone and not longer.any() and not any(own.value("time_unit") for own in edits)
    choices, doubts = {label.capitalize(): {"time_unit": name} for name, label in NAMES.items()}, []
    for (median, why), files in asked.items():
        text = f"{files[0]}: the median of {quoted([column.header])} is {median:,.10g}, {why}."
        guess = "Milliseconds" if median > 1000 else "Seconds"
        likely = None if LONGEST_MEDIAN < median <= 1000 else guess
        doubt = Doubt("time_unit", f"{text} What is its unit?", choices, likely, guess=guess)
        doubts.append(for_files(doubt, files, everywhere))
    return found, doubts


def _unit(
    edits: Edits, stated: TimeUnit | None, median: float, mixed: bool
) -> tuple[TimeUnit | None, Basis, str]:
    """One file's unit with its basis, and why that is in doubt if it is.

    The files are `mixed` if some have times far longer than others'.
    """
    own, given = edits.own_and_general("time_unit")
    if edits.pinned:
        return edits.pinned.unit, edits.pinned.unit_basis, ""
    if own:
        return own, "user", ""
    seconds, longest = median * SECONDS_IN[given or "s"], 2 * LONGEST_MEDIAN
    absurd = stated and (median > longest if stated == "s" else median * SECONDS_IN[stated] < 0.1)
    overruled = absurd and given and (given == stated or SHORTEST_MEDIAN <= seconds <= longest)
    if stated and not overruled:
        # Some exports put milliseconds under a header for seconds, and some copies do the reverse.
        short = "which is short for milliseconds" if stated == "ms" and median < 100 else ""
        return stated, "named", _LONG if stated == "s" and median > HOUR else short
    if given and (stated or seconds >= SHORTEST_MEDIAN):
        far = f"which in {NAMES[given]} is far from the other files'"
        return given, "user", far if mixed and seconds > LONGEST_MEDIAN else ""
    return "s", "guessed", _LONG if median > LONGEST_MEDIAN else ""


@dataclass(frozen=True)
class RetryJudge:
    """The `RowJudge` for all of a log's files at once. What their plans agree on stands."""

    files: list[Rows]
    given: bool | None

    def are_attempts(self, rows: pd.DataFrame, numbers: pd.Series | None) -> bool:
        given = self._planned("retries") if self.given is None else self.given
        if numbers is None:
            require(
                not given or rows["problem"].notna().any(),
                "Retries cannot be told from new answers with no column for the problem or the "
                "number of the attempt. Map one of them.",
            )
            return bool(given)
        declared = {file.layout.attempt_rows for file in self.files}
        given = declared.pop() if given is None and len(declared) == 1 else given
        if given is not None:
            return given
        step, same = np.diff(numbers.to_numpy()), np.diff(task_of(rows)) == 0
        # A row repeated for a second skill says nothing either way.
        later = (numbers.to_numpy() > 1)[1:] & ~(same & (step == 0))
        return bool(2 * (later & same & (step == 1)).sum() > later.sum())

    def have_problems_in_skills(self, rows: pd.DataFrame) -> bool:
        """Whether problem names are unique only within a skill.

        A vendor's ids are unique across skills, and a clean log made from them has a column to say
        so.
        """
        if (planned := self._planned("problems_in_skills")) is not None:
            return planned
        for file in self.files:
            vendors = file.layout.known and (file.layout is not EXPORT or "shared" in file.columns)
            if vendors and any(each.counts == "rows" for each in file.inputs):
                return False
        return problems_recur(rows) or _numbers_start_again(rows)

    def _planned(self, decision: str) -> bool | None:
        found = {getattr(plan, decision) for file in self.files for plan in file.plans}
        return found.pop() if len(found) == 1 else None


def _numbers_start_again(rows: pd.DataFrame) -> bool:
    """Whether each skill's problems are numbered in a run, and several of those start from 1."""
    problem, skill = rows["problem"].array, rows["skill"].array.codes
    skill_of = np.zeros(len(problem.categories) + 1, skill.dtype)
    skill_of[problem.codes] = skill
    if ((skill_of[problem.codes] == skill) | problem.isna()).all():  # no problem is in two skills
        return False
    numbers = problem.categories.str.extract(r"^\D*(\d{1,6})$", expand=False)
    if numbers.isna().any():
        return False
    pairs = rows[["skill", "problem"]].dropna().drop_duplicates()
    own = pd.Series(numbers.astype(int)[pairs["problem"].cat.codes], pairs["skill"].cat.codes)
    runs = own.groupby(level=0).agg(["min", "max", "size"])
    in_runs = (runs["max"] - runs["min"] + 1 == runs["size"]).all()
    restarts = ((runs["min"] == 1) & (runs["size"] > 1)).sum()
    return bool(in_runs and restarts > 1)
