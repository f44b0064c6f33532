"""Whether a skill's parameters can be trusted."""

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Mask
from frtkt_core.bkt.settings import PARAMETERS, BktSettings
from frtkt_core.errors import counted
from frtkt_core.log import Log

FEW_STUDENTS = 10
NEAR_BOUND = 1e-3
LONGEST_CURVE = 40

FLAGS = {
    "degenerate": "Guess and slip add up to 1 or more, so a wrong answer raises mastery.",
    **{
        f"{name} at a bound": "It sits at 0, at 1 or at its cap, so the data wanted it further out."
        for name in PARAMETERS
    },
    "not converged": "The fit was still improving when it reached the iteration cap.",
    "few students": f"Fewer than {FEW_STUDENTS} students answered.",
    "all answers alike": "Every answer was right, or every answer was wrong.",
    "short sequences": "No student gave more than two answers, too few to tell learning from luck.",
}


def flags(table: pd.DataFrame, has_three: Mask, settings: BktSettings, free: Mask) -> list[str]:
    """The names in `FLAGS` that apply to each row of a fit's summary, joined by commas."""
    at_bound = {
        f"{name} at a bound": ~table[name].between(NEAR_BOUND, settings.highest[name] - NEAR_BOUND)
        & fitted
        for name, fitted in zip(PARAMETERS, free.T, strict=True)
        if name in table
    }
    raised = {
        "degenerate": table["guess"] + table["slip"] >= 1,
        **at_bound,
        "not converged": ~table["converged"],
        "few students": table["students"] < FEW_STUDENTS,
        "all answers alike": table["correct_rate"].isin([0, 1]),
        "short sequences": ~has_three,
    }
    names = np.array(list(raised))
    return [", ".join(names[row]) for row in np.column_stack(list(raised.values()))]


def trust_sentence(summary: pd.DataFrame) -> str:
    """A sentence that says how many skills were fitted, and how many of them are flagged."""
    flagged, skills = int((summary["flags"] != "").sum()), counted(len(summary), "skill")
    if not flagged:
        return f"Fitted {skills}, with no doubt about any estimate."
    return f"Fitted {skills}, with a doubt about the estimates for {flagged:,}."


def learning_curve(log: Log, predicted: Floats) -> pd.DataFrame:
    """The share right at each opportunity, beside the mean prediction for the same answers.

    Students who do well often stop early, so a curve from the parameters alone would mislead.
    """
    answers = pd.DataFrame({"opportunity": log.opportunity + 1, "observed": log.correct})
    answers["predicted"] = predicted
    grouped = answers[answers["opportunity"] <= LONGEST_CURVE].groupby("opportunity")
    return grouped.mean().assign(students=grouped.size()).reset_index()
