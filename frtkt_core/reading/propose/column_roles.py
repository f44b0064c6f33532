"""Which columns of a table play which roles."""

import re
from collections.abc import Iterator, Sequence, Set

from frtkt_core.errors import Choice, Doubt, InputError, Question, quoted, require
from frtkt_core.log.names import bare
from frtkt_core.reading.apply.role_cells import RoleColumns
from frtkt_core.reading.formats.stack import Stack
from frtkt_core.reading.formats.table import SAMPLE_ROWS
from frtkt_core.reading.layouts import GENERIC, PARTS, Layout, layout_of
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.plan import Basis, ColumnPlan, TablePlan
from frtkt_core.reading.propose import guess_roles
from frtkt_core.reading.vocabulary import (
    FILE_NAME,
    ONE_SKILL,
    REQUIRED,
    ROLES,
    UNUSED,
    candidates,
    positions,
    unit_of,
)

# As DataShop writes it, or as R renames it, and with the number that pandas or R gives a repeat.
_KC_MODEL = re.compile(r"(?i)KC(?: ?\((.+)\)|\.(?!Category)\.?(.+?)\.)(?:\.\d+)?")
_RESPONSE = re.compile("(user|student|given|chosen|selected)?(answer|response)|choice")
_NAMES = {key: re.compile("|".join(role.names)) for key, role in ROLES.items()}


SURE = 100
"""The merit of a row that has all the names that a header needs."""


def roles_named(row: Sequence[str], options: ReadOptions) -> int:
    """How many roles a row would fill if it were the header, or `SURE` if it could be a log's."""
    names = {bare(cell) for cell in row}
    roles = {
        role
        for role, pattern in _NAMES.items()
        if any(map(pattern.fullmatch, names)) or names & set(map(bare, options.names(role)))
    }
    return SURE if roles >= set(REQUIRED) or layout_of(row) is not GENERIC else len(roles)


def map_columns(stack: Stack, options: ReadOptions, given: TablePlan) -> RoleColumns:
    """Find each role's columns: from the options, the plan, the layout and then the headers.

    A needed role may be left empty. Two columns with an equal claim raise a `Question`.
    """
    header, shape = stack.header, stack.first.shape
    layout = shape.layout if shape else layout_of(header)
    columns, declined = _said(header, options, given)
    if given.whole and given.header == header:
        same_model = options.kc_model in (None, given.kc_model)
        if same_model and columns == _said(header, ReadOptions(), given)[0]:
            return RoleColumns.of(header, layout, columns, given.kc_model, declined)
        columns, declined = _said(header, options, given.reopened())
    model = given.kc_model if "skill" in columns and not options.names("skill") else None
    model = _fill_the_rest(stack, layout, columns, declined, options.kc_model) or model
    return RoleColumns.of(header, layout, columns, model, declined)


def _fill_the_rest(
    stack: Stack,
    layout: Layout,
    columns: dict[str, list[int]],
    declined: Set[int],
    kc_model: str | None,
) -> str | None:
    """Fill the other roles by the layout, then by the headers. Returns any KC model it chose."""
    header, shape, model = stack.header, stack.first.shape, None
    chosen = set(columns)
    taken = {index for found in columns.values() for index in found}
    for role, found in ((shape and shape.columns) or _of_layout(layout, header)).items():
        if not chosen & {role, PARTS.get(role, (role,))[0]}:
            columns[role] = [index for index in found if index not in declined]
    models = kc_models(header) if layout.kc_models else {}
    if models and "skill" not in chosen:
        model = _choose_kc_model(stack.name, list(models), kc_model)
        columns["skill"] = models[model]
    taken |= {*columns.get("skill_id", ()), *columns.get("stand_in", ()), *declined}
    own = set() if stack.first.plan else set(stack.real) - taken
    free = [name if index in own else "" for index, name in enumerate(stack.first.header)]
    doubts: list[Doubt] = []
    for role in _open_roles(layout):
        if role not in chosen and not columns.get(role):
            columns[role] = candidates(role, free)
    if "started" in chosen and "response_time" not in chosen:
        columns["response_time"] = []
    _lend(stack, columns, chosen, declined)
    _place_responses(free, columns, chosen)
    stated = "out_of" in chosen or layout.headers("out_of")
    if not (stated or _holds_marks(stack, columns.get("correct", []))):
        columns["out_of"] = []
    if layout is GENERIC:
        if "problem" not in chosen and not columns["problem"]:  # a skill a problem
            columns["problem"] = [i for i in candidates("problem", header) if i in columns["skill"]]
        doubts += _place_bare_time(stack, free, columns, chosen)
    settled = (
        chosen | ({*shape.columns} - {"skill"} if shape else set()) | {"skill" if model else ""}
    )
    for role in (role for role in ROLES if role not in settled):
        doubts += _tied(stack, role, columns.get(role, []))
    if doubts:
        raise Question(*doubts)
    return model


def columns_plan(
    stack: Stack, mapping: RoleColumns, options: ReadOptions, given: TablePlan
) -> tuple[ColumnPlan, ...]:
    """The mapping as a plan holds it, with the basis of each column's role."""
    header, layout = stack.header, mapping.layout
    said, declined = _said(header, options, TablePlan())
    by_user = declined.union(*said.values())
    earlier = {at: each for at, each in _decided(header, given).items() if at not in by_user}
    plans = []
    for at, name in enumerate(header):
        roles = tuple(role for role, found in mapping.columns.items() if at in found)
        named = not roles or any(_NAMES[r].fullmatch(bare(name)) for r in roles if r in _NAMES)
        basis: Basis = "layout" if layout.known else "named" if named else "guessed"
        before = earlier.get(at)
        if before and (before.basis == "user" or set(before.roles or ()) == set(roles)):
            basis = before.basis
        plans.append(ColumnPlan(name, roles, "user" if at in by_user else basis))
    return tuple(plans)


def _decided(header: list[str], given: TablePlan) -> dict[int, ColumnPlan]:
    """The plan's decided columns by their positions here, which side tables may have changed."""
    if given.shape == "students":
        return {}
    if given.header == header:
        return given.decided
    users = (each for each in given.decided.values() if each.basis == "user")
    return {at: each for each in users for at in positions(each.header, header)[:1]}


def _said(
    header: list[str], options: ReadOptions, given: TablePlan
) -> tuple[dict[str, list[int]], frozenset[int]]:
    """The roles that the options give, or else the plan; and the columns that are to have none."""
    columns: dict[str, list[int]] = {}
    for role in (role for role in options.columns if role in (*ROLES, "started", UNUSED)):
        found = [index for name in options.names(role) for index in positions(name, header)]
        # With several files, the name given may be only for another file.
        found = [index for index in found if header[index] not in (FILE_NAME, ONE_SKILL)] or found
        if found or options.declined(role):
            columns[role] = list(dict.fromkeys(found))
    declined, told = set(columns.pop(UNUSED, ())), set(columns)
    for at, each in _decided(header, given).items():
        roles = [r for r in each.roles or () if r != "kind" and r not in told]
        for role in roles if at not in declined else ():
            columns.setdefault(role, []).append(at)
        declined |= set() if each.roles else {at}
    filled = {
        role: at
        for role, at in columns.items()
        if at or not (given.whole and given.shape == "answers")
    }
    return filled, frozenset(declined.difference(*filled.values()))


def _of_layout(layout: Layout, header: list[str]) -> dict[str, list[int]]:
    return {
        role: [at for name in layout.headers(role) for at in positions(name, header)][:1]
        for role in layout.columns
    }


def _open_roles(layout: Layout) -> list[str]:
    """The roles that a header may claim by its name. A vendor's answer_id is often a response's."""
    if layout is GENERIC:
        return list(ROLES)
    if layout.open:
        return [role for role in ROLES if role != "answer_id"]
    return [*REQUIRED, "class", "prediction"]


def _lend(
    stack: Stack, columns: dict[str, list[int]], chosen: set[str], declined: Set[int]
) -> None:
    """Put side tables' columns first for their roles. With no skill at all, use a stand-in."""
    lent = ["" for _ in stack.first.header] + [each.side_header for each in stack.added]
    lent = ["" if at in declined else name for at, name in enumerate(lent)]
    for role in {"skill", "class", "key", "out_of"} - chosen:
        columns[role] = list(dict.fromkeys([*candidates(role, lent), *columns.get(role, ())]))
    stand_in = columns.pop("stand_in", [])
    if "skill" not in chosen and not columns["skill"]:
        columns["skill"] = columns.pop("skill_id", []) or stand_in or positions("tags", lent)


def _holds_marks(stack: Stack, correct: list[int]) -> bool:
    """Whether any result is 2 or more. If none is, a column of full marks is another column's."""
    cells = {cell for index in correct for cell in stack.sampled(index, SAMPLE_ROWS)}
    return any(re.fullmatch(r"([2-9]|[1-9]\d+)([.,]\d+)?", cell) for cell in cells)


def _place_responses(header: list[str], columns: dict[str, list[int]], chosen: set[str]) -> None:
    """With a key, make the responses the correct column, unless the file has its own results."""
    named = [index for index, name in enumerate(header) if _RESPONSE.fullmatch(bare(name))]
    responses = columns.pop("response", None) or named[:1]
    if "key" in chosen and "correct" in chosen:
        return
    if columns.get("key") and responses and ("key" in chosen or not columns.get("correct")):
        columns["correct"] = responses
    elif "key" not in chosen:
        columns["key"] = []


def column_doubt(
    role: str,
    text: str,
    samples: dict[str, tuple[str, ...]],
    beside: Sequence[str] = (),
    **more: Choice,
) -> Doubt:
    """A choice among the columns in `samples`, of which the first is the likely one.

    `beside` are the names that other files have for the role, and `more` are further choices.
    """
    choices: dict[str, Choice] = {name: {"columns": {role: (*beside, name)}} for name in samples}
    return Doubt(role, text, choices | more, next(iter(samples), None), samples)


def _tied(stack: Stack, role: str, found: list[int]) -> Iterator[Doubt]:
    samples = {stack.header[index]: stack.examples(index) for index in found}
    if len(found) < 2 or (role == "skill" and len(samples) == 1):
        return
    if len(samples) == 1:
        raise InputError(
            f"{stack.name} has {len(found)} columns named {quoted(samples)}. "
            f"Rename or remove all but the {role} column."
        )
    text = f"{stack.name}: {quoted(samples)} could each be the {role} column. Which is meant?"
    yield column_doubt(role, text, samples)


def _place_bare_time(
    stack: Stack, header: list[str], columns: dict[str, list[int]], chosen: set[str]
) -> Iterator[Doubt]:
    """Give a column called only "Time" a role by its cells: dates, times of day, or durations."""
    index = next((i for i, name in enumerate(header) if bare(name) in ("time", "times")), None)
    if index is None or not stack.examples(index):
        return
    vacant = [
        role
        for role in ("response_time", "timestamp", "time_of_day")
        if role not in chosen and not columns[role]
    ]
    if unit_of(header[index]):
        possible = ["response_time"]
    elif guess_roles.holds_dates(stack, index):
        possible = ["timestamp"]
        if "timestamp" not in chosen and [bare(header[i]) for i in columns["timestamp"]] == [
            "date"
        ]:
            vacant.append("timestamp")
    elif guess_roles.mostly(stack, index, ":"):
        possible = ["response_time", "time_of_day" if columns["timestamp"] else "timestamp"]
    else:
        possible = ["response_time", "timestamp"]
    possible = [role for role in possible if role in vacant]
    if len(possible) == 1:
        columns[possible[0]] = [index]
    elif possible:
        name, labels = header[index], ("How long it took", "When it was given")
        yield Doubt(
            "time",
            f"{stack.name}: does {quoted([name])} say how long each answer took, or when it was "
            "given?",
            {
                label: {"columns": {role: (name,)}}
                for label, role in zip(labels, possible, strict=True)
            },
            labels[guess_roles.mostly(stack, index, r"^(0?[6-9]|1\d|2[0-3]):\d\d|^\d{6}")],
            {"": stack.examples(index)},
        )


def kc_models(header: Sequence[str]) -> dict[str, list[int]]:
    """The columns of each KC model in a DataShop header, by the model's name."""
    models: dict[str, list[int]] = {}
    for index, name in enumerate(header):
        if found := _KC_MODEL.fullmatch(name):
            models.setdefault(found[1] or found[2], []).append(index)
    return models


def _choose_kc_model(file: str, models: list[str], wanted: str | None) -> str:
    if wanted is not None:
        found = positions(wanted, models)
        require(found, f"{file} has no KC model {quoted([wanted])}. Choose from {quoted(models)}.")
        return models[found[0]]
    return min(
        models, key=lambda name: {"default": 0, "singlekc": 2, "uniquestep": 2}.get(bare(name), 1)
    )
