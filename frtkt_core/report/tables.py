"""Results as tables of text, worded and rounded alike on the pages, in the report and the CLI."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from frtkt_core.models.fitting.registry import model_label
from frtkt_core.stats.significance import gain_text, p_text
from frtkt_core.study import Comparison
from frtkt_core.study.side_by_side import Across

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


def worded(table: pd.DataFrame, columns: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """A table's chosen columns as text, with a dash for each missing value.

    `columns` gives the title and the format of each. Any that the table lacks is skipped.
    """
    return pd.DataFrame(
        {
            title: ["–" if pd.isna(value) else format(value, form) for value in table[name]]
            for name, (title, form) in columns.items()
            if name in table
        }
    )


def models(comparison: Comparison, names: Iterable[str] | None = None) -> pd.DataFrame:
    """Each model's errors, AUC and number of parameters."""
    table = comparison.summary(names)
    columns = {
        "model": ("Model", ""),
        "rmse": ("RMSE", ".4f"),
        "student_rmse": ("Student RMSE", ".4f"),
        "auc": ("AUC", ".3f"),
        "log_loss": ("Log loss", ".4f"),
        "parameters": ("Parameters", ","),
    }
    return worded(table.assign(model=table["model"].map(model_label)), columns)


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    """The table of `models`, best first, with an interval for each RMSE."""
    board = comparison.leaderboard
    table = models(comparison, board["model"])
    table.insert(
        2, "95% interval", [_span(pair) for pair in board[["rmse_low", "rmse_high"]].to_numpy()]
    )
    return table


def tests(rows: list[dict[str, Any]], in_full: bool = False) -> pd.DataFrame:
    """A row for each test of one model against another.

    It has the pooled gain with its interval and p, and then the paper's test of each student's
    RMSE. `in_full` adds the gain a student, Wilcoxon's p and d_z.
    """
    table = pd.DataFrame(rows)
    table = table.assign(
        **{name: table[name].map(model_label) for name in ("model", "against")},
        **{
            name: table[name].map(bare_p, "ignore")
            for name in table.filter(["gain_p", "p", "p_holm", "wilcoxon_p"])
        },
        **{name: table[name].map(gain_text) for name in ("gain", "student_gain")},
        **{name: table[name].map(_gain_span) for name in ("interval", "student_interval")},
    )
    if "verdict" in table:
        table["verdict"] = [_VERDICTS[row["verdict"]] for row in rows]
    columns = {
        "model": ("Model", ""),
        "against": ("Against", ""),
        "gain": ("Gain", ""),
        "interval": ("95% interval", ""),
        "gain_p": ("p", ""),
        "student_gain": ("Gain a student", ""),
        "student_interval": ("Its interval", ""),
        "t": ("Paired t", ".2f"),
        "p": ("Paired p", ""),
        "p_holm": ("Holm p", ""),
        "wilcoxon_p": ("Wilcoxon p", ""),
        "d_z": ("d_z", ".2f"),
        "verdict": ("Verdict", ""),
    }
    rarely = () if in_full else ("student_gain", "student_interval", "wilcoxon_p", "d_z")
    return worded(table, {name: each for name, each in columns.items() if name not in rarely})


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
    rows = rows.assign(
        difference=(rows["kt"].astype(float) - rows["combined"].astype(float)).map(
            gain_text, "ignore"
        ),
        p=rows["p"].map(bare_p, "ignore"),
        verdict=rows["verdict"]
        .map(_VERDICTS, "ignore")
        .fillna("No times")
        .where(rows["kt"].notna(), "–"),
    )
    columns = {name: (f"{model_label(name)} RMSE", ".4f") for name in ("frt", "kt", "combined")}
    columns |= {"difference": ("KT − Combined", ""), "p": ("Paper's p", "")}
    return worded(rows, {**columns, "verdict": ("Verdict", "")})


def fallbacks(comparison: Comparison) -> pd.DataFrame:
    """Counts of held-out answers by how their time was ranked, and by what training lacked."""
    rows = [
        (why, f"{comparison.fallbacks[name]:,}")
        for name, why in _FALLBACKS.items()
        if comparison.fallbacks[name]
    ]
    return pd.DataFrame(rows, columns=["When held out", "Answers"])


def audit(tally: pd.DataFrame, title: str = "Reason", noun: str = "row") -> pd.DataFrame:
    """The count for each reason in one of an audit's tallies, with example rows."""
    counts, examples = f"{noun.capitalize()}s", "Example rows"
    return worded(tally, {"reason": (title, ""), "rows": (counts, ","), "examples": (examples, "")})


def skills(summary: pd.DataFrame) -> pd.DataFrame:
    """Each skill's fitted parameters, counts and flags."""
    parameters = {
        name: (name.title(), ".3f") for name in ("prior", "learn", "guess", "slip", "forget")
    }
    counts = {"students": ("Students", ","), "answers": ("Answers", ",")}
    return worded(summary, {"skill": ("Skill", ""), **parameters, **counts, "flags": ("Flags", "")})


def intervals(table: pd.DataFrame) -> pd.DataFrame:
    """Each of a skill's parameters, with its interval and any note."""
    spans = _spans(table["low"], table["high"], ".3f")
    columns = {
        "parameter": ("Parameter", ""),
        "estimate": ("Estimate", ".3f"),
        "span": ("95% interval", ""),
        **({"note": ("", "")} if table["note"].any() else {}),
    }
    return worded(table.assign(parameter=table["parameter"].str.title(), span=spans), columns)


def time_table(comparison: Comparison) -> pd.DataFrame:
    """The paper's table: the share of next answers right after each time bin, with its interval."""
    table = comparison.time_table()
    columns = {
        "bin": ("Time on the previous answer", ""),
        "answers": ("Answers", ","),
        "students": ("Students", ","),
        "value": ("Next right", ".3f"),
        "span": ("95% interval", ""),
    }
    return worded(table.assign(span=_spans(table["low"], table["high"], ".3f")), columns)


def groups(table: pd.DataFrame) -> pd.DataFrame:
    """The results in each group or fold, from `Comparison.by` or `Comparison.by_fold`."""
    columns = {
        **{"group": ("Group", ""), "fold": ("Fold", ""), "students": ("Students", ",")},
        **{"answers": ("Answers", ","), "rmse": ("RMSE", ".4f"), "auc": ("AUC", ".3f")},
        **{"predicted": ("Predicted", ".1%"), "observed": ("Right", ".1%")},
        **{"gain": ("Gain", ""), "span": ("95% interval", ""), "p_holm": ("Holm p", "")},
        "verdict": ("Verdict", ""),
    }
    if "verdict" in table:
        table = table.assign(verdict=table["verdict"].map(_VERDICTS)).drop(columns=["rmse", "auc"])
    intervals = table[["gain_low", "gain_high"]].to_numpy()
    table = table.assign(gain=table["gain"].map(gain_text), span=[*map(_gain_span, intervals)])
    return worded(
        table.assign(**{name: table[name].map(bare_p) for name in table.filter(["p_holm"])}),
        columns,
    )


def which_test(comparison: Comparison) -> str:
    """The test that a table of `groups` is of."""
    test = comparison.main_test
    return f"{model_label(test.model)} against {model_label(test.against)}"


def accuracy(table: pd.DataFrame) -> pd.DataFrame:
    """One model in each group, from `Comparison.by_group`."""
    shown = worded(table, {"group": ("Group", ""), "students": ("Students", ",")})
    for name, title, form in (
        ("rmse", "RMSE", ".3f"),
        ("auc", "AUC", ".3f"),
        ("bias", "Bias", "+z.1%"),
    ):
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
    about = {"log": ("Log", ""), "answers": ("Answers", ","), "students": ("Students", ",")}
    return worded(rows, about).join(_briefs(rows))


def gains(result: Across, base: str | None = None) -> pd.DataFrame:
    """What time adds in each log and over all: to one base, or to each."""
    rows = result.gains()
    rows = (
        rows[rows["base"] == base].drop(columns="base")
        if base
        else rows.assign(base=rows["base"].map(model_label))
    )
    rows = rows.assign(
        gain=rows["gain"].map(gain_text), span=[*map(_gain_span, rows[["low", "high"]].to_numpy())]
    )
    titles = {"base": "Model", "log": "Log", "gain": "Gain", "span": "95% interval"}
    return worded(rows, {name: (title, "") for name, title in titles.items()})


def _spans(low: pd.Series, high: pd.Series, form: str) -> list[str]:
    return [
        "–" if pd.isna(a) else f"{a:{form}} to {b:{form}}" for a, b in zip(low, high, strict=True)
    ]


def bare_p(p: float) -> str:
    """A p-value as a table's cell shows it, such as "0.0312" or "<0.0001"."""
    return p_text(p).replace(" ", "").lstrip("p=")


def _span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:z.4f} to {interval[1]:z.4f}"


def _gain_span(interval: tuple[float, float]) -> str:
    return "–" if pd.isna(interval[0]) else " to ".join(map(gain_text, interval))
