"""Results as tables of text, worded and rounded alike on the pages, in the report and the CLI."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from frtkt_core.bkt.settings import PARAMETERS
from frtkt_core.models.fitting.registry import model_label
from frtkt_core.stats.significance import gain_text, p_text
from frtkt_core.study import Comparison
from frtkt_core.study.side_by_side import Across

Form = str | Callable[[Any], str]
"""How to write a value: by a format such as ".3f", or by a function."""
_VERDICTS = {
    "helps": "Helps",
    "no_clear_gain": "No clear gain",
    "may_echo": "May only echo results",
    "worse": "Worse",
    "rescaling": "Rescaling alone",
    None: "The paper's test",
}
_FALLBACKS = {
    "problem_pool": "Time ranked among answers to the same problem",
    "skill_pool": "Time ranked within the skill: the problem has under 20 timed answers",
    "all_pool": "Time ranked among all answers: the skill has under 20 too",
    "unseen_skill": "Skill unseen in training, so given the pooled parameters",
    "unseen_problem": "Problem unseen in training",
}


def bare_p(p: float) -> str:
    """A p-value as a table's cell shows it, such as "0.0312" or "<0.0001"."""
    return p_text(p).replace(" ", "").lstrip("p=")


COLUMNS: dict[str, tuple[str, Form]] = {
    "model": ("Model", model_label),
    "base": ("Model", model_label),
    "against": ("Against", model_label),
    "log": ("Log", ""),
    "skill": ("Skill", ""),
    "group": ("Group", ""),
    "fold": ("Fold", ""),
    "bin": ("Time on the previous answer", ""),
    "students": ("Students", ","),
    "answers": ("Answers", ","),
    "rmse": ("RMSE", ".4f"),
    "student_rmse": ("Student RMSE", ".4f"),
    "auc": ("AUC", ".3f"),
    "log_loss": ("Log loss", ".4f"),
    "parameters": ("Parameters", ","),
    "predicted": ("Predicted", ".1%"),
    "observed": ("Right", ".1%"),
    "value": ("Next right", ".3f"),
    "gain": ("Gain", gain_text),
    "interval": ("95% interval", ""),
    "gain_p": ("p", bare_p),
    "student_gain": ("Gain a student", gain_text),
    "student_interval": ("Its interval", ""),
    "t": ("Paired t", ".2f"),
    "p": ("Paired p", bare_p),
    "p_holm": ("Holm p", bare_p),
    "wilcoxon_p": ("Wilcoxon p", bare_p),
    "d_z": ("d_z", ".2f"),
    "verdict": ("Verdict", ""),
}
"""The usual title and form of a result's column, by its name."""


def usual(*names: str) -> dict[str, tuple[str, Form]]:
    """These of the `COLUMNS`, for `worded`."""
    return {name: COLUMNS[name] for name in names}


def worded(table: pd.DataFrame, columns: Mapping[str, tuple[str, Form]]) -> pd.DataFrame:
    """A table's chosen columns as text, with a dash for each missing value.

    `columns` gives the title and the form of each. Any that the table lacks is skipped.
    """
    shown = {}
    for name, (title, form) in columns.items():
        if name in table:
            shown[title] = [_text(value, form) for value in table[name]]
    return pd.DataFrame(shown)


def _text(value: Any, form: Form) -> str:
    if pd.isna(value):
        return "–"
    return format(value, form) if isinstance(form, str) else form(value)


def _spans(pairs: Iterable[Any], form: Form) -> list[str]:
    """Each interval, from its low end to its high one, as text."""
    return ["–" if pd.isna(a) else f"{_text(a, form)} to {_text(b, form)}" for a, b in pairs]


def models(comparison: Comparison, names: Iterable[str] | None = None) -> pd.DataFrame:
    """Each model's errors, AUC and number of parameters."""
    columns = usual("model", "rmse", "student_rmse", "auc", "log_loss", "parameters")
    return worded(comparison.summary(names), columns)


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    """The table of `models`, best first, with an interval for each RMSE."""
    board = comparison.leaderboard
    table = models(comparison, board["model"])
    table.insert(2, "95% interval", _spans(board[["rmse_low", "rmse_high"]].to_numpy(), "z.4f"))
    return table


def tests(rows: list[dict[str, Any]], in_full: bool = False) -> pd.DataFrame:
    """A row for each test of one model against another.

    It has the pooled gain with its interval and p, and then the paper's test of each student's
    RMSE. `in_full` adds the gain a student, Wilcoxon's p and d_z.
    """
    table = pd.DataFrame(rows)
    for name in ("interval", "student_interval"):
        table[name] = _spans(table[name], gain_text)
    if "verdict" in table:
        table["verdict"] = [_VERDICTS[row["verdict"]] for row in rows]
    if not in_full:
        rarely_read = ["student_gain", "student_interval", "wilcoxon_p", "d_z"]
        table = table.drop(columns=rarely_read, errors="ignore")
    columns = usual("model", "against", "gain", "interval", "gain_p", "student_gain")
    columns |= usual("student_interval", "t", "p", "p_holm", "wilcoxon_p", "d_z", "verdict")
    return worded(table, columns)


def all_tests(comparison: Comparison, in_full: bool = False) -> pd.DataFrame:
    """The table of `tests` for every test in a comparison."""
    return tests(comparison.tests, in_full)


def recalibration(comparison: Comparison) -> pd.DataFrame:
    """Three tests: the paper's, that of rescaling alone, and the verdict's.

    The comparison must have a verdict.
    """
    assert comparison.verdict and comparison.paper_test
    rows = (
        (comparison.paper_test, None),
        (comparison.test("kt_recalibrated", "kt"), "rescaling"),
        (comparison.verdict.test, comparison.verdict.name),
    )
    return tests([{**test.to_dict(brief=True), "verdict": name} for test, name in rows])


def at_a_glance(comparison: Comparison) -> pd.DataFrame:
    """One row with the three RMSEs, the paper's p and the verdict, to show beside the cuts."""
    return _briefs(pd.DataFrame([comparison.brief()]))


def tried(rows: pd.DataFrame, comparable: list[bool]) -> pd.DataFrame:
    """The settings that have been tried, each with its figures.

    `rows` is a `trials_table` with a further column, `in_use`. The lowest errors are marked, among
    the rows that are `comparable`.
    """
    numbers = [f"{at} (in use)" if used else str(at) for at, used in enumerate(rows["in_use"], 1)]
    about = {"number": ("", ""), "settings": ("Settings", ""), "reading": ("Reading", "")}
    table = worded(rows.assign(number=numbers), about).join(_briefs(rows))
    for name in ("kt", "combined"):
        errors = rows[name].astype(float).where(comparable).round(4)
        if errors.nunique() > 1:
            table.loc[errors == errors.min(), f"{model_label(name)} RMSE"] += " (best)"
    table["Verdict"] += rows["exploratory"].map({True: " (exploratory)", False: ""})
    return table


def _briefs(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of `Comparison.brief` as text."""
    difference = rows["kt"].astype(float) - rows["combined"].astype(float)
    verdict = rows["verdict"].map(_VERDICTS, "ignore").fillna("No times").where(rows["kt"].notna())
    errors = {name: (f"{model_label(name)} RMSE", ".4f") for name in ("frt", "kt", "combined")}
    paper = {"difference": ("KT − Combined", gain_text), "p": ("Paper's p", bare_p)}
    rows = rows.assign(difference=difference, verdict=verdict)
    return worded(rows, {**errors, **paper, **usual("verdict")})


def fallbacks(comparison: Comparison) -> pd.DataFrame:
    """Counts of held-out answers by how their time was ranked, and by what training lacked."""
    counts = comparison.fallbacks
    rows = [(why, f"{counts[name]:,}") for name, why in _FALLBACKS.items() if counts[name]]
    return pd.DataFrame(rows, columns=["When held out", "Answers"])


def audit(tally: pd.DataFrame, title: str = "Reason", noun: str = "row") -> pd.DataFrame:
    """The count for each reason in one of an audit's tallies, with example rows."""
    counts, examples = f"{noun.capitalize()}s", "Example rows"
    return worded(tally, {"reason": (title, ""), "rows": (counts, ","), "examples": (examples, "")})


def skills(summary: pd.DataFrame) -> pd.DataFrame:
    """Each skill's fitted parameters, counts and flags."""
    columns = usual("skill") | {name: (name.title(), ".3f") for name in PARAMETERS}
    return worded(summary, columns | usual("students", "answers") | {"flags": ("Flags", "")})


def intervals(table: pd.DataFrame) -> pd.DataFrame:
    """Each of a skill's parameters, with its interval and any note."""
    columns: dict[str, tuple[str, Form]] = {"parameter": ("Parameter", str.title)}
    columns |= {"estimate": ("Estimate", ".3f"), **usual("interval")}
    if table["note"].any():
        columns["note"] = ("", "")
    return worded(table.assign(interval=_spans(table[["low", "high"]].to_numpy(), ".3f")), columns)


def time_table(comparison: Comparison) -> pd.DataFrame:
    """The paper's table: the share of next answers right after each time bin, with its interval."""
    table = comparison.time_table()
    table = table.assign(interval=_spans(table[["low", "high"]].to_numpy(), ".3f"))
    return worded(table, usual("bin", "answers", "students", "value", "interval"))


def groups(table: pd.DataFrame) -> pd.DataFrame:
    """The results in each group or fold, from `Comparison.by` or `Comparison.by_fold`."""
    if "verdict" in table:
        table = table.assign(verdict=table["verdict"].map(_VERDICTS)).drop(columns=["rmse", "auc"])
    table = table.assign(interval=_spans(table[["gain_low", "gain_high"]].to_numpy(), gain_text))
    columns = usual("group", "fold", "students", "answers", "rmse", "auc", "predicted", "observed")
    return worded(table, columns | usual("gain", "interval", "p_holm", "verdict"))


def which_test(comparison: Comparison) -> str:
    """The test that a table of `groups` is of."""
    test = comparison.main_test
    return f"{model_label(test.model)} against {model_label(test.against)}"


def accuracy(table: pd.DataFrame) -> pd.DataFrame:
    """One model in each group, from `Comparison.by_group`."""
    shown = worded(table, usual("group", "students"))
    for title, form in {"RMSE": ".3f", "AUC": ".3f", "Bias": "+z.1%"}.items():
        name = title.lower()
        figures = table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        shown[title] = [
            "–" if pd.isna(a) else f"{a:{form}} ({b:{form}} to {c:{form}})" for a, b, c in figures
        ]
        rest = table[[f"{name}_difference", f"{name}_p"]].to_numpy()
        signed = f"+z{form.lstrip('+z')}"
        shown[f"{title} less the rest's"] = [
            "–" if pd.isna(a) else f"{a:{signed}}, {p_text(p)}" for a, p in rest
        ]
    return shown


def logs(result: Across) -> pd.DataFrame:
    """Each log's size, its three RMSEs, the paper's test and the verdict."""
    rows = result.summary()
    return worded(rows, usual("log", "answers", "students")).join(_briefs(rows))


def gains(result: Across, base: str | None = None) -> pd.DataFrame:
    """What time adds in each log and over all: to one base, or to each."""
    rows = result.gains()
    if base:
        rows = rows[rows["base"] == base].drop(columns="base")
    rows = rows.assign(interval=_spans(rows[["low", "high"]].to_numpy(), gain_text))
    return worded(rows, usual("base", "log", "gain", "interval"))
