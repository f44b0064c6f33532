"""Best-LR (Gervet, Koedinger, Schneider and Mitchell 2020).

An intercept for each problem and skill, and log(1 + n) of the student's earlier right and wrong
answers on the problem, on the skill (with slopes for each skill) and overall. L2 penalty, C = 1.
"""

import numpy as np
from scipy import sparse

from frtkt_core.arrays import Floats
from frtkt_core.models.fold import Fold
from frtkt_core.models.history import histories


def predict_logistic(fold: Fold) -> tuple[Floats, int]:
    """Predictions for the held-out answers, and the number of coefficients."""
    from sklearn.linear_model import LogisticRegression  # takes a second to import

    log = fold.log
    overall, on_skill, on_problem = histories(log)
    same, ones = np.zeros(len(log), np.int32), np.ones(len(log))
    terms = [(log.item, ones), (log.skill, ones)]
    for column, history in ((same, overall), (log.skill, on_skill), (same, on_problem)):
        terms += [(column, np.log1p(history.right)), (column, np.log1p(history.wrong))]
    rows = np.arange(len(log))
    design = sparse.hstack(
        [sparse.csr_array((values, (rows, column))) for column, values in terms], "csr"
    )
    design = design[:, np.flatnonzero(design[fold.train].sum(axis=0))]
    model = LogisticRegression(C=1, solver="newton-cg", tol=1e-6, max_iter=1000)
    model.fit(design[fold.train], log.correct[fold.train])
    return model.predict_proba(design[fold.test])[:, 1], design.shape[1] + 1
