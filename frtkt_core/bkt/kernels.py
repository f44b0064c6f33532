"""The compiled loops of knowledge tracing.

The state is the odds of *not* knowing, o = (1 - m) / m, which keeps its precision as mastery m
nears 1. An answer multiplies it by P(answer | unknown) / P(answer | known) to give o'. Then

    d = 1 - forget + o' learn,        next o = (o' (1 - learn) + forget) / d.

A sequence's likelihood telescopes to prior * product(P(answer | known) d) * (1 + last o).

Kernels that call each other stay in this file: Numba's cache misses edits in another.
"""

import numpy as np

from frtkt_core.arrays import Floats, Ints, inlined, kernel

ODDS_FLOOR = 1e-100
EDGE = 1e-6
"""How near to 0 or 1 a parameter may come."""

PRIOR, LEARN, GUESS, SLIP, FORGET = range(5)
PSEUDO, MEAN, LOWEST, HIGHEST = range(4)
"""The rows of a fit's limits: pseudo-answers and their mean, and the bounds."""
Tree = tuple[Ints, Ints, Floats, Floats, Ints, Ints, Floats]


@kernel
def grow(student: Ints, skill: Ints, correct: Ints, skills: int) -> tuple[Ints, Ints, Ints]:
    """Build a prefix tree for each skill, from answers sorted by student.

    Node k is skill k's root. Returns the children, at 2 * node + result, and each sequence's last
    node and student.
    """
    child = np.zeros(2 * (skills + len(student)), np.int32)
    current_student = np.full(skills, -1, np.int32)
    current_sequence = np.zeros(skills, np.int32)
    last_node = np.empty(len(student), np.int32)
    owner = np.empty(len(student), np.int32)
    nodes, sequences = skills, 0
    for i in range(len(student)):
        k = skill[i]
        if current_student[k] != student[i]:
            current_student[k], current_sequence[k] = student[i], sequences
            last_node[sequences], owner[sequences] = k, student[i]
            sequences += 1
        edge = 2 * last_node[current_sequence[k]] + correct[i]
        if child[edge] == 0:
            child[edge] = nodes
            nodes += 1
        last_node[current_sequence[k]] = child[edge]
    return child[: 2 * nodes], last_node[:sequences].copy(), owner[:sequences].copy()


@kernel
def merge(start: Ints, parent: Ints, result: Ints) -> tuple[Ints, Ints]:
    """Overlay flattened trees as one. Returns its children, and where each old node went."""
    child = np.zeros(2 * start[-1], np.int32)
    place = np.zeros(start[-1], np.int32)
    nodes = 1
    for tree in range(len(start) - 1):
        for i in range(start[tree] + 1, start[tree + 1]):
            edge = 2 * place[start[tree] + parent[i]] + result[i]
            if child[edge] == 0:
                child[edge] = nodes
                nodes += 1
            place[i] = child[edge]
    return child[: 2 * nodes], place


@kernel
def flatten(child: Ints, roots: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Number the nodes breadth first, wrong before right.

    So a tree does not depend on the order of students, and neighbouring nodes do not wait on each
    other. Returns where each tree starts; each node's parent within its tree, and its result; and
    where each old node went.
    """
    nodes = len(child) // 2
    start = np.zeros(roots + 1, np.int64)
    parent = np.zeros(nodes + 1, np.uint32)
    result = np.zeros(nodes + 1, np.uint8)
    queue = np.empty(nodes + 1, np.int32)
    place = np.empty(nodes, np.int32)
    head = 0
    for root in range(roots):
        queue[head] = root
        tail = head + 1
        while head < tail:
            place[queue[head]] = head
            for answer in range(2):
                # Written whether or not the child exists: a branch here would be unpredictable.
                queue[tail] = child[2 * queue[head] + answer]
                parent[tail], result[tail] = head - start[root], answer
                tail += queue[tail] != 0
            head += 1
        start[root + 1] = head
    return start, parent, result, place


@kernel
def _prune(parent: Ints, result: Ints, ending: Floats) -> Tree:
    """Keep the nodes that some sequence passes, and list those where any ends or several pass.

    The last item holds the numbers of wrong answers, right answers and sequences.
    """
    size = len(parent)
    passing = ending.copy()
    for i in range(size - 1, 0, -1):
        passing[parent[i]] += passing[i]
    place = np.zeros(size, np.uint32)
    up, answer = np.zeros(size + 1, np.uint32), np.zeros(size + 1, np.uint8)
    ends, shared = np.zeros(size + 1, np.uint32), np.zeros(size + 1, np.uint32)
    stop, go_on, totals = np.zeros(size + 1), np.zeros(size + 1), np.zeros(3)
    kept, n_ends, n_shared, wrong, right = 1, 0, 0, 0.0, 0.0
    for i in range(1, size):
        place[i], ends[n_ends], shared[n_shared] = kept, kept, kept
        up[kept], answer[kept] = place[parent[i]], result[i]
        stop[kept], go_on[kept] = ending[i], passing[i] - ending[i]
        right += passing[i] * result[i]
        wrong += passing[i] * (1 - result[i])
        n_ends += ending[i] > 0
        n_shared += passing[i] > 1
        kept += passing[i] > 0
    totals[0], totals[1], totals[2] = wrong, right, passing[0]
    return (
        up[:kept],
        answer[:kept],
        stop[:kept],
        go_on[:kept],
        ends[:n_ends],
        shared[:n_shared],
        totals,
    )


@kernel
def _em_step(
    tree: Tree, work: Floats, limits: Floats, theta: Floats, out: Floats, scored: np.bool_
) -> float:
    """Write the next parameters to `out`. If `scored`, return the log-likelihood of `theta`."""
    parent, result, stop, go_on, ends, shared, totals = tree
    odds, seen, inverse, unknown_next, unknown_last = work[0], work[1], work[2], work[3], work[4]
    learn, forget = theta[LEARN], theta[FORGET]
    out[0], out[1] = (1 - theta[GUESS]) / theta[SLIP], theta[GUESS] / (1 - theta[SLIP])
    odds[0], unknown_next[0] = (1 - theta[PRIOR]) / theta[PRIOR], 0.0
    product, log_sum = 1.0, 0.0
    for i in range(np.uint64(1), np.uint64(len(parent))):
        after = odds[parent[i]] * out[result[i]]
        scale = 1 / (1 - forget + after * learn)
        odds[i] = max((after * (1 - learn) + forget) * scale, ODDS_FLOOR)
        seen[i], inverse[i], unknown_next[i] = after, scale, 0.0
        product *= scale  # a logarithm at every node would be most of the cost
        if not 1e-200 < product < 1e200:
            log_sum, product = log_sum - np.log(product), 1.0
    log_sum -= np.log(product)

    unknown_at_end = 0.0
    for i in ends:
        unknown_last[i] = stop[i] * seen[i] / (1 + seen[i])
        unknown_at_end += unknown_last[i]
    learned = forgot = unknown = guessed = 0.0
    for back in range(len(parent) - 1, 0, -1):
        i = np.uint64(back)  # type: ignore[assignment]  # unsigned indices skip a sign check
        later = unknown_next[i]
        learning = (go_on[i] - later) * (seen[i] * learn * inverse[i])
        here = later + learning + unknown_last[i]
        if forget > 0:
            forgetting = later * (forget * inverse[i] / odds[i])
            here -= forgetting
            forgot += forgetting
        unknown_next[parent[i]] += here
        learned += learning
        unknown += here
        guessed += here * result[i]

    wrong, right, sequences = totals[0], totals[1], totals[2]
    known, could_learn = wrong + right - unknown, unknown - unknown_at_end
    counts = (sequences - unknown_next[0], learned, guessed, wrong - (unknown - guessed), forgot)
    chances = (sequences, could_learn, unknown, known, wrong + right - sequences - could_learn)
    for p in range(5):
        total = chances[p] + limits[PSEUDO, p]
        events = counts[p] + limits[PSEUDO, p] * limits[MEAN, p]
        ratio = events / total if total > 1e-9 else theta[p]
        out[p] = min(max(ratio, limits[LOWEST, p]), limits[HIGHEST, p])
    if not scored:
        return 0.0
    for i in shared:
        log_sum -= (stop[i] + go_on[i] - 1) * np.log(inverse[i])
    for i in ends:
        log_sum += stop[i] * np.log(1 + odds[i])
    log_sum += wrong * np.log(theta[SLIP]) + right * np.log(1 - theta[SLIP])
    return float(log_sum + sequences * np.log(theta[PRIOR]))


@kernel
def _log_prior(limits: Floats, theta: Floats) -> float:
    total = 0.0
    for p in range(5):
        if limits[PSEUDO, p] > 0 and theta[p] > 0:
            pseudo, mean = limits[PSEUDO, p], limits[MEAN, p]
            total += pseudo * (mean * np.log(theta[p]) + (1 - mean) * np.log(1 - theta[p]))
    return total


@kernel
def _extrapolate(steps: Floats, limits: Floats, longest: float) -> float:
    """SQUAREM (Varadhan and Roland 2008) on the logits: rows 0 to 2 give row 3.

    Returns the step length. A length of 1 gives row 2, the plain EM step.
    """
    free = 5 if limits[HIGHEST, FORGET] > 0 else 4
    logits = np.empty((3, 5))
    speed = curve = 0.0
    for p in range(free):
        for row in range(3):
            logits[row, p] = np.log(steps[row, p] / (1 - steps[row, p]))
        first, second = logits[1, p] - logits[0, p], logits[2, p] - logits[1, p]
        logits[1, p], logits[2, p] = first, second - first
        weight = steps[1, p] * (1 - steps[1, p])  # a parameter that is sliding to 0 matters little
        speed += weight * first**2
        curve += weight * (second - first) ** 2
    length = min(max(np.sqrt(speed / (curve + 1e-300)), 1.0), longest)
    for p in range(free):
        jump = 2 * length * logits[1, p] + length**2 * logits[2, p]
        if length > 1:
            jump = min(max(jump, -2.0), 2.0)
        landed = 1 / (1 + np.exp(-logits[0, p] - jump))
        steps[3, p] = min(max(landed, limits[LOWEST, p]), limits[HIGHEST, p])
    return float(length)


@kernel
def _climb(
    tree: Tree, work: Floats, limits: Floats, steps: Floats, most: int, tolerance: float
) -> tuple[float, int, bool]:
    """Accelerated EM from `steps[0]`, where it leaves the result.

    Returns the log-likelihood, the sweeps made, and whether it converged.
    """
    scored, unscored = np.bool_(True), np.bool_(False)  # Numba compiles anew for each literal
    likelihood = _em_step(tree, work, limits, steps[0], steps[1], scored)
    objective = likelihood + _log_prior(limits, steps[0])
    sweeps, longest = 1, 4.0
    while sweeps <= most:
        _em_step(tree, work, limits, steps[1], steps[2], unscored)
        length = _extrapolate(steps, limits, longest)
        # One plain step from the jump damps whatever the jump disturbed.
        _em_step(tree, work, limits, steps[3], steps[4], unscored)
        row = 4
        likelihood = _em_step(tree, work, limits, steps[row], steps[1], scored)
        sweeps += 3
        if not likelihood + _log_prior(limits, steps[row]) >= objective:
            row, longest = 2, max(1.0, length / 4)
            likelihood = _em_step(tree, work, limits, steps[row], steps[1], scored)
            sweeps += 1
        elif length == longest:
            longest *= 4
        for p in range(5):
            steps[0, p] = steps[row, p]
        before, objective = objective, likelihood + _log_prior(limits, steps[0])
        if objective - before < tolerance:
            return likelihood, sweeps, True
    return likelihood, sweeps, False


@kernel
def fit_trees(
    start: Ints,
    parent: Ints,
    result: Ints,
    ending: Floats,
    rule: Ints,
    all_starts: Floats,
    all_limits: Floats,
    most: int,
    tolerance: float,
) -> Floats:
    """Fit consecutive trees, each by its `rule`, keeping the best of its starts.

    A row holds five parameters, the log-likelihood, the sweeps, whether it converged, and the
    numbers of wrong answers, right answers and sequences.
    """
    fits = np.zeros((len(start) - 1, 11))
    for g in range(len(start) - 1):
        steps = np.zeros((5, 5))
        low, high = start[g], start[g + 1]
        tree = _prune(parent[low:high], result[low:high], ending[low:high])
        work = np.zeros((5, len(tree[0])))
        starts, limits, best = all_starts[rule[g]], all_limits[rule[g]], -np.inf
        for attempt in range(len(starts) if len(tree[0]) > 1 else 0):
            for p in range(5):
                steps[0, p] = starts[attempt, p]
            likelihood, sweeps, converged = _climb(tree, work, limits, steps, most, tolerance)
            objective = likelihood + _log_prior(limits, steps[0])
            if objective > best + tolerance:
                best = objective
                for p in range(5):
                    fits[g, p] = steps[0, p]
                fits[g, 5], fits[g, 6], fits[g, 7] = likelihood, sweeps, converged
        for p in range(3):
            fits[g, 8 + p] = tree[6][p]
    return fits


@inlined
def expected(odds: float, guess: float, slip: float) -> float:
    """P(correct), given the odds of not knowing."""
    return (1 - slip + odds * guess) / (1 + odds)


@inlined
def next_odds(
    odds: float, right: int, learn: float, guess: float, slip: float, forget: float
) -> float:
    """The odds of not knowing after an answer, and after any learning or forgetting."""
    after = odds * ((1 - right + (2 * right - 1) * guess) / (right + (1 - 2 * right) * slip))
    return max((after * (1 - learn) + forget) / (1 - forget + after * learn), ODDS_FLOOR)


@kernel
def next_odds_of_each(odds: Floats, right: Ints, parameters: Floats) -> Floats:
    """`next_odds` for many students at once, each with a row of parameters."""
    after = np.empty(len(odds))
    for i, own in enumerate(parameters):
        after[i] = next_odds(odds[i], right[i], own[1], own[2], own[3], own[4])
    return after


@kernel
def trace(
    student: Ints, skill: Ints, correct: Ints, row: Ints, parameters: Floats, out: Floats
) -> None:
    """Fill `out` with P(correct) and, if it has three rows, mastery before and after.

    Each answer has a `row` of `parameters`, and there are at least as many rows as skills.
    """
    current_student = np.full(len(parameters), -1, np.int32)
    state = np.zeros(len(parameters))
    for i in range(len(student)):
        k, r = skill[i], row[i]
        guess, slip = parameters[r, GUESS], parameters[r, SLIP]
        if current_student[k] != student[i]:
            current_student[k], state[k] = student[i], 1 / parameters[r, PRIOR] - 1
        odds = state[k]
        out[0, i] = expected(odds, guess, slip)
        learn, forget = parameters[r, LEARN], parameters[r, FORGET]
        state[k] = next_odds(odds, correct[i], learn, guess, slip, forget)
        if len(out) > 1:
            out[1, i], out[2, i] = 1 / (1 + odds), 1 / (1 + state[k])
