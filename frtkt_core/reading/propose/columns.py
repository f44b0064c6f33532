"""Which columns of a table with a row an answer play which roles, and asking for any it lacks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from frtkt_core.errors import Choice, Doubt, Misplaced, NeedsSideTable, Question, quoted, require
from frtkt_core.log.names import bare
from frtkt_core.reading import vocabulary
from frtkt_core.reading.apply.role_cells import RoleColumns
from frtkt_core.reading.cells.dates import DATE
from frtkt_core.reading.cells.marks import RIGHT, WRONG
from frtkt_core.reading.cells.numbers import NUMBER
from frtkt_core.reading.edits import Edits, GivenRoles, asking, giving
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import SAMPLE_ROWS
from frtkt_core.reading.layouts import GENERIC, PARTS, Layout, kc_models, layout_of
from frtkt_core.reading.plan import Basis, ColumnPlan
from frtkt_core.reading.vocabulary import REQUIRED, ROLES, candidates, named, positions, says

NEEDS = "A log has a row an answer, or a row a student and a column of marks for each question"
RESULT = f"(?i)^([01]([.,]0+)?|{'|'.join(RIGHT + WRONG)})$"
MANY_FILES = 5
_NEEDED = {
    "correct": ("whether the first response was right", ("marks",)),
    "student": ("who answered", ("name", "id", "email")),
    "skill": ("what the problem practises", ("strand",)),
}
"""What each needed role says, and the terms whose headers make a column likely to have it."""
_OR_JOIN = {
    "skill": " If another table gives each problem's skill, join that as a side table.",
    "correct": " If it holds responses, join a side table of problems with their answer key.",
}
Found = dict[str, list[int]]


def column_plans(stack: Stack, edits: Edits) -> tuple[tuple[ColumnPlan, ...], RoleColumns]:
    """Each column's roles: as the user said, or else by the layout, or else by the header.

    A needed role may be left empty. Two columns with an equal claim raise a `Question`.
    """
    header, shape = stack.header, stack.first.shape
    layout = shape.layout if shape else layout_of(header)
    said = edits.roles(header, (*ROLES, *PARTS))
    if stack.first.plan:  # a mark book's own columns have their roles already
        own = {at: each for at, each in said.columns.items() if at >= stack.width and each.roles}
        said = GivenRoles(own, {role for each in own.values() for role in each.roles or ()})
    if "student" in edits.about("role"):  # a column that was named as the student is all of it
        said.closed.add("surname")
    models, wanted = kc_models(header) if layout.kc_models else {}, edits.value("kc_model")
    there = not (models and wanted) or positions(wanted, [*models])
    require(there, f"{stack.name} has no KC model {quoted([wanted])}. It has {quoted(models)}.")
    found = {role: said.having(role) for role in said.closed}
    fixed = {at for at, each in said.columns.items() if not each.roles or each.basis != "user"}
    for role, columns in ((shape and shape.columns) or layout.columns_in(header)).items():
        if said.closed.isdisjoint([role, PARTS.get(role, (role,))[0]]):
            found[role] = [at for at in columns if at not in fixed]
    kinds = [at for name, *_ in layout.not_answers for at in positions(name, header)[:1]]
    found.setdefault("kind", list(set(kinds) - fixed - set(found.get("correct", ()))))
    if models and "skill" not in said.closed:
        rank = {"default": 0, "singlekc": 2, "uniquestep": 2}
        model = min(models, key=lambda name: rank.get(bare(name), 1))
        found["skill"] = [at for at, name in enumerate(header) if name in models[model]]
    settled = set(shape.columns if shape else ()) - {"skill"}
    settled |= said.closed | ({"skill"} if models else set())
    doubts = list(_by_header(stack, layout, found, said, fixed))
    doubts += (each for role in ROLES if role not in settled for each in _tied(stack, role, found))
    if doubts:
        raise Question(*doubts)
    found = {role: sorted(set(found[role])) for role in (*ROLES, *PARTS) if found.get(role)}
    plans = []
    for at, name in enumerate(header):
        roles = tuple(role for role in found if at in found[role])
        basis: Basis = "named" if named([name], *roles) or not roles else "guessed"
        basis = "layout" if layout.known else basis
        basis = said.columns[at].basis if at in said.columns else basis
        plans.append(ColumnPlan(name, roles, basis))
    skills = {header[at] for at in found.get("skill", ())}
    used = next((name for name, own in models.items() if skills.intersection(own)), None)
    return tuple(plans), RoleColumns(layout, found, used)


def _by_header(
    stack: Stack, layout: Layout, found: Found, said: GivenRoles, fixed: set[int]
) -> Iterator[Doubt]:
    """Fill the roles that the user left open, by the headers of the table and its side tables."""
    closed = said.closed
    taken = {*said.columns, *found.get("skill_id", ()), *found.get("stand_in", ())}
    own = set() if stack.first.plan else set(stack.real) - taken
    free = [name if at in own else "" for at, name in enumerate(stack.first.header)]
    lent = [""] * stack.width + [each.side_header for each in stack.added]
    lent = ["" if at in fixed else name for at, name in enumerate(lent)]
    # A vendor's answer_id is often a response's.
    roles = set(ROLES if layout.open else (*REQUIRED, "class", "prediction")) - closed
    roles -= {"answer_id" * (layout is not GENERIC), "response_time" * ("started" in closed)}
    found |= {role: candidates(role, free) for role in roles if not found.get(role)}
    for role in {"skill", "class", "key", "out_of"} - closed:
        found[role] = list(dict.fromkeys([*candidates(role, lent), *found.get(role, ())]))
    first = named(stack.header, "first_name")[:1]
    last = found.get("surname", named(free, "surname")[:1])
    if last and not (found.get("student") or "student" in closed or named(free, "id", "email")):
        found["student"] = list(own.intersection(first))
    if first and found.get("student") == first:
        found["surname"] = last
    stand_in = found.pop("stand_in", [])
    if "skill" not in closed and not found["skill"]:
        found["skill"] = found.pop("skill_id", []) or stand_in or positions("tags", lent)
    # With a key, the responses are the correct column, unless the file has its own results.
    responses = found.pop("response", None) or named(free, "response")[:1]
    unmarked = "correct" not in closed and ("key" in closed or not found["correct"])
    if found["key"] and responses and unmarked:
        found["correct"] = responses
    elif "key" not in closed:
        found["key"] = []
    # If no result is 2 or more, a column of full marks is some other column's.
    results = (cell for at in found["correct"] for cell in stack.sampled(at, SAMPLE_ROWS))
    if found["out_of"] and "out_of" not in {*closed, *layout.columns}:
        found["out_of"] *= any(re.fullmatch(r"([2-9]|[1-9]\d+)([.,]\d+)?", c) for c in results)
    if layout is GENERIC and "problem" not in closed and not found["problem"]:  # a skill a problem
        found["problem"] = list({*candidates("problem", stack.header)} & {*found["skill"]} - fixed)
    times = positions("time", free) + positions("times", free) if layout is GENERIC else []
    if times and stack.examples(times[0]):
        yield from _place_bare_time(stack, times[0], found, closed)


def _place_bare_time(stack: Stack, at: int, found: Found, closed: set[str]) -> Iterator[Doubt]:
    """Give a column called only "Time" a role by its cells: dates, times of day, or durations."""
    name, stamps = stack.header[at], [bare(stack.header[i]) for i in found["timestamp"]]
    possible = ["response_time", "time_of_day" if stamps and stack.mostly(at, ":") else "timestamp"]
    if vocabulary.unit_of(name) or stack.mostly(at, DATE):
        possible = ["response_time" if vocabulary.unit_of(name) else "timestamp"]
    finer = possible == ["timestamp"] and stamps == ["date"]
    possible = [role for role in possible if role not in closed and (finer or not found.get(role))]
    if len(possible) == 1:
        found[possible[0]] = [at]
    elif possible:
        text = f"{stack.name}: does {quoted([name])} say how long each answer took, or when it was"
        choices = [("How long it took", giving(possible[0], name))]
        late = stack.mostly(at, r"^(0?[6-9]|1\d|2[0-3]):\d\d|^\d{6}")
        choices.insert(not late, ("When it was given", giving(possible[1], name)))
        yield asking("time", f"{text} given?", dict(choices), True, stack.examples(at))


def column_doubt(
    role: str,
    text: str,
    samples: Mapping[str, tuple[str, ...]],
    likely: bool,
    more: Mapping[str, Choice] = {},
) -> Doubt:
    """A choice among the columns in `samples`, the likeliest first, and any `more` choices."""
    choices = {name: giving(role, name) for name in samples}
    return replace(asking(role, text, {**choices, **more}, likely), samples=samples)


def _tied(stack: Stack, role: str, found: Found) -> Iterator[Doubt]:
    if len(columns := found.get(role, [])) < 2:
        return
    samples = {stack.header[at]: stack.examples(at) for at in columns}
    cause = f"{stack.name} has {len(columns)} columns named {quoted(samples)}."
    require(len(samples) > 1 or role == "skill", f"{cause} Keep only the {role} column.")
    if len(samples) > 1:
        text = f"{stack.name}: {quoted(samples)} could each be the {role} column. Which is meant?"
        yield column_doubt(role, text, samples, True)


def require_roles(stack: Stack, mapping: RoleColumns, alone: bool) -> None:
    """Raise a `Question`, or refuse the table, if it has no student, skill or correct column.

    A table is `alone` if the log has no other.
    """
    missing, header = [role for role in _NEEDED if role not in mapping.columns], stack.header
    if not missing:
        return
    if "correct" in missing and (needs := mapping.layout.needs):
        raise NeedsSideTable(f"{stack.name} has no results, and no answer key. {needs}")
    _refuse_other_shapes(stack, mapping)
    headed = [at for at in stack.real if header[at]]
    taken = {at for role in REQUIRED for at in mapping.columns.get(role, ())}
    free, doubts = [at for at in headed if at not in mapping.used], {}
    # One skill will do for any log, and a file's name may be its student's.
    essential = ("correct" in missing) + ("student" in missing and alone)
    enough = len(free) >= essential and (len(headed) > 2 or missing[:2] != ["correct", "student"])
    cause = f"{stack.name} has no {' or '.join(missing)} column: it has only"
    require(enough, f"{cause} {quoted(stack.first.header, 12)}. {NEEDS}.")
    free = [at for at in free if stack.examples(at) and not stack.mostly(at, DATE)]
    for role in missing:
        fitting, (meaning, terms) = _fitting(role, stack, free), _NEEDED[role]
        likely = [at for at in fitting if named([header[at]], *terms)]
        guess, ways = (likely or fitting)[:1], _other_ways(role, stack, mapping, alone)
        free = [at for at in free if at not in guess]
        samples = {header[at]: stack.examples(at) for at in (*guess, *headed) if at not in taken}
        or_join = "" if guess else _OR_JOIN.get(role, "")
        text = f"{stack.name} has no column named {quoted([role])}. Which says {meaning}?{or_join}"
        doubt, other = column_doubt(role, text, samples, bool(likely), ways), next(iter(ways), None)
        doubt = doubt if guess else replace(doubt, likely=other, guess=other)
        doubts[role] = replace(doubt, side_table_helps=bool(or_join))
    raise Question(*(doubts[role] for role in REQUIRED if role in doubts))


def _fitting(role: str, stack: Stack, free: list[int]) -> list[int]:
    """The `free` columns whose cells could have a needed role, the likeliest first."""
    variety, header = {at: len(set(stack.sampled(at))) for at in free}, stack.header
    numeric = [at for at in free if stack.mostly(at, f"^{NUMBER}$")]
    if role == "correct":
        few = sorted((at for at in numeric if variety[at] <= 101), key=variety.__getitem__)
        results = [at for at in free if stack.mostly(at, RESULT)]
        # A count of tries is mostly 1 too.
        return sorted(results, key=lambda at: "2" in stack.sampled(at)) + few
    free = [at for at in free if not says(header[at], "time", "marks", "attempt", "response")]
    free = [at for at in free if says(header[at], "id") or not says(header[at], "about")]
    if role == "skill":
        words = [at for at in free if at not in numeric and not says(header[at], "id")]
        return sorted({*words, *set(named(header, "strand")) & set(free)}, key=variety.__getitem__)
    if len(stack.tables) >= MANY_FILES:  # then a file is a student, unless ids recur within it
        cells = {at: Stack([stack.first]).sampled(at) for at in free if at < stack.width}
        free = [at for at, own in cells.items() if 2 < len(set(own)) <= len(own) / 2]
    return [at for at in free if variety[at] < len(stack.sampled(at))] or free


def _other_ways(role: str, stack: Stack, mapping: RoleColumns, alone: bool) -> dict[str, Choice]:
    ways = {}
    if role == "skill":
        ways["None: it is all one skill"] = giving(role, vocabulary.ONE_SKILL)
        for at in mapping.columns.get("problem", [])[:1]:
            ways["None: each problem is a skill"] = giving(role, stack.header[at])
    if role != "correct" and not (alone and role == "skill"):
        ways[f"None: each file is one {role}"] = giving(role, vocabulary.FILE_NAME)
    return ways


def _refuse_other_shapes(stack: Stack, mapping: RoleColumns) -> None:
    rows, name = [*stack.first.top[-1:], *stack.sample], stack.name
    lengths = [sum(map(bool, row)) for row in rows if re.fullmatch(r"[\d.]+", "".join(row))]
    require(
        3 * len(lengths) <= 2 * len(rows) or not 0.25 < lengths.count(1) / len(lengths) < 0.75,
        f"{name} looks like sequences of three lines, but does not start with a student's "
        "number of answers, their skills, and their results as 0 and 1. Remove any other lines.",
    )
    filled = [at for at, own in enumerate(stack.first.header) if own or stack.examples(at)]
    sentences = sum(len(row) < 4 and len(" ".join(row).split()) > 9 for row in rows)
    is_a_table = mapping.columns or (len(filled) > 1 and 2 * sentences <= len(rows))
    require(is_a_table, f"{name} looks like a document or a list, not a table. {NEEDS}.")
    (student, *_) = mapping.columns.get("student", [0])
    ids, others = stack.sampled(student), set(range(stack.width)) - {student}
    a_row_each = len(set(ids)) > 0.6 * len(ids) and not stack.mostly(student, DATE)
    of_answers = mapping.columns.keys() & {"correct", "skill", "problem"}
    headless = stack.header[0] == vocabulary.unnamed(0) and stack.width > 2
    a_row_each &= not (of_answers or headless)
    if a_row_each and any(stack.mostly(at, f"^{NUMBER}$") for at in others):
        cause = f"{name} has a row a student but no questions, and looks like test scores."
        raise Misplaced(cause, "scores")
