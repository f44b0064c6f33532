"""The compiled loops that follow each student's answers from one to the next."""

import numpy as np

from frtkt_core.arrays import Ints, kernel


@kernel
def previous_within(student: Ints, group: Ints) -> Ints:
    """The index of the student's previous answer in the same group, or -1."""
    last, previous = np.full(group.max() + 1, -1, np.int32), np.empty(len(group), np.int32)
    for i in range(len(group)):
        j = last[group[i]]
        previous[i], last[group[i]] = j if j >= 0 and student[j] == student[i] else -1, i
    return previous


@kernel
def running_count(previous: Ints, marked: Ints, in_a_row: bool) -> Ints:
    """The marks along each chain of `previous` answers, or only those since the last unmarked."""
    counts = np.zeros(len(marked) + 1, np.int32)  # the last stands for no previous answer
    for i in range(len(marked)):
        counts[i] = (counts[previous[i]] + marked[i]) * (marked[i] if in_a_row else 1)
    return counts[:-1]
