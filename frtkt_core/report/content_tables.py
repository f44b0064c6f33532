"""What may need mending in a tutor, as tables of text."""

import pandas as pd

from frtkt_core.content import Health, SkillModels
from frtkt_core.log.names import shortened, told_apart
from frtkt_core.report.tables import usual, worded


def findings(health: Health) -> pd.DataFrame:
    """The skills and problems to look at, each with its number of students and the reason."""
    rows, skills = [], told_apart([each.skill for each in health.findings], 38)
    for each, what in zip(health.findings, skills, strict=True):
        if each.problem:
            what = f"Problem {shortened(each.problem, 28)} ({shortened(each.skill, 18)})"
        rows.append((what, f"{each.students:,}", f"{each.kind.capitalize()}. {each.reason}"))
    return pd.DataFrame(rows, columns=["Look at", "Students affected", "Why"])


def skill_models(models: SkillModels, most: int) -> pd.DataFrame:
    """The `most` skills whose answers gain or lose most in all under the other skill model."""
    table = models.by_skill()
    table = table.loc[(table["gain"].abs() * table["answers"]).nlargest(most).index.sort_values()]
    other = {"rmse_other": ("With the other", ".4f"), "gain": ("Gain", "z.4f")}
    columns = usual("skill", "answers", "rmse") | other | usual("p_holm")
    return worded(table.assign(skill=told_apart(table["skill"].tolist(), 40)), columns)
