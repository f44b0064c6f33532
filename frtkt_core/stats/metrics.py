"""How well predictions match results."""

import numpy as np

from frtkt_core.arrays import Floats, Ints, kernel

SUREST = 1e-6
"""Log loss takes a prediction of 0 or 1 to be this far from it."""


def auc(predicted: Floats, correct: Ints) -> float:
    """The chance that a right answer is predicted above a wrong one. A tie counts half."""
    apart = np.empty(len(predicted))
    wrong, right = np.split(apart, [_wrong_first(predicted, correct, apart)])
    wrong.sort()
    right.sort()
    if not len(wrong) or not len(right):
        return np.nan
    return _pairs_in_order(wrong, right) / len(wrong) / len(right)


@kernel
def log_loss(predicted: Floats, correct: Ints) -> float:
    """The mean of -ln(the probability that was given to the result)."""
    total, product = 0.0, 1.0
    for i in range(len(correct)):
        product *= max(abs(1 - correct[i] - predicted[i]), SUREST)
        if product < 1e-200:  # a logarithm for every answer would be most of the cost
            total, product = total - np.log(product), 1.0
    return float(total - np.log(product)) / len(correct)


@kernel
def _wrong_first(predicted: Floats, correct: Ints, apart: Floats) -> int:
    """Fill `apart` from its start with the wrong answers' values, and from its end with the rest.

    Returns how many are wrong. Writing both ends each time spares a branch that cannot be foreseen.
    """
    first, last = 0, len(apart) - 1
    for i in range(len(correct)):
        apart[first] = apart[last] = predicted[i]
        first, last = first + 1 - correct[i], last - correct[i]
    return first


@kernel
def _pairs_in_order(wrong: Floats, right: Floats) -> float:
    """Count the pairs in which the right answer is predicted higher, with a tie as half.

    Both arrays are sorted. scikit-learn's AUC, which sorts indices, takes several times as long.
    """
    below = up_to = total = 0
    for value in right:
        while below < len(wrong) and wrong[below] < value:
            below += 1
        while up_to < len(wrong) and wrong[up_to] <= value:
            up_to += 1
        total += below + up_to
    return total / 2
