"""A replay and an edited skill as tables of text."""

import numpy as np
import pandas as pd

from frtkt_core.content.problems import THIRDS
from frtkt_core.report.tables import worded
from frtkt_core.tutor.change import Change
from frtkt_core.tutor.editing import Edit
from frtkt_core.tutor.shipping import Shipment


def by_third(change: Change) -> pd.DataFrame:
    """How those who are let go sooner do next, by their results on other skills."""
    table = pd.DataFrame({"third": THIRDS, "right": change.right_sooner_by_third}).dropna()
    return worded(table, {"third": ("Students", ""), "right": ("Right next", ".1%")})


def by_skill(change: Change) -> pd.DataFrame:
    """A change on each skill, with the most who go sooner first. Shares are in percent."""
    table = change.by_skill.sort_values("sooner", ascending=False, kind="stable")
    shown = table[["skill", "sooner"]].copy()
    shown[["right next, %", "saved, %"]] = 100 * table[["right_sooner", "share_of_today"]]
    if change.rule.today:
        return shown.assign(exit=np.where(table["skill"].isin(change.rule.no_exit), "None", "Yes"))
    return shown.assign(longer=table["longer"])


def changes(shipment: Shipment) -> pd.DataFrame:
    """A file's skills, with any of today's values before the new one, and the doubtful first."""
    table = shipment.changes
    for name in (name for name in table if f"{name}_today" in table):
        form = "{:.0f}" if name == "right_needed" else "{:.3f}"
        old = table[f"{name}_today"].map(form.format, "ignore").fillna("never")
        new = table[name].map(form.format, "ignore").fillna("never")
        table = table.assign(**{name: old + " → " + new}).drop(columns=f"{name}_today")
    order = np.argsort(table["why"].eq("") & table["unsafe"].eq(""), kind="stable")
    empty = [name for name in ("why", "unsafe") if table[name].eq("").all()]
    alike = [name for name in table.filter(["threshold", "in_a_row"]) if table[name].nunique() == 1]
    return table.take(order).drop(columns=empty + alike)


def edit(named: dict[str, Edit]) -> pd.DataFrame:
    """A row for each named set of a skill's parameters, with its error and where practice stops."""
    columns = {
        "name": ("Values", ""),
        "rmse": ("RMSE", ".4f"),
        "threshold": ("Stops at mastery", ".3f"),
        "median_answers": ("Answers needed", ".0f"),
        "expected_answers": ("Answers expected", ".0f"),
        "unknowing": ("Stopped too soon", ".0%"),
    }
    return worded(pd.DataFrame(map(vars, named.values())).assign(name=list(named)), columns)


def examples(edit: Edit) -> pd.DataFrame:
    """Each example student's results, with their mastery after each, and where they would stop."""
    rows = {}
    for name, (results, mastery) in edit.examples.items():
        stop = next((at for at, each in enumerate(mastery) if each >= edit.threshold), None)
        rows[name] = [
            f"{'✓' if right else '✗'} {each:.2f}{' stop' * (at == stop)}"
            for at, (right, each) in enumerate(zip(results, mastery, strict=True))
        ]
    table = pd.DataFrame.from_dict(rows, "index").rename(columns=lambda at: str(at + 1))
    return table.reset_index(names="Mastery after answer")
