"""Which columns of a table play which roles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from frtkt_core.errors import InputError, Question, quoted, require
from frtkt_core.logs.columns.layouts import GENERIC, PART_OF, Layout, layout_of
from frtkt_core.logs.columns.roles import REQUIRED, ROLES, bare, candidates, unit_of
from frtkt_core.logs.formats.table import Table
from frtkt_core.logs.options import ReadOptions

_DATE = r"\d[-/.]\d+[-/.]\d|\d.*[A-Za-z]{3}.*\d{4}|[A-Za-z]{3}.*\d.*\d{4}|^1\d{9}(\d{3})?(\.\d+)?$"


@dataclass(frozen=True)
class Mapping:
    """`columns` gives the positions that play each role, and each of the layout's extra parts."""

    layout: Layout
    columns: dict[str, list[int]]
    kc_model: str | None


def roles_named(row: Sequence[str], options: ReadOptions) -> int:
    """How many roles a row would fill if it were the header."""
    names = {bare(cell) for cell in row}
    return sum(
        any(re.fullmatch(pattern, name) for pattern in role.names for name in names)
        or any(bare(given) in names for given in options.names(key))
        for key, role in ROLES.items()
    )


def positions(name: str, header: Sequence[str]) -> list[int]:
    """Where a header stands, as typed or else in any case, spacing and punctuation."""
    exact = [index for index, each in enumerate(header) if each == name]
    return exact or [i for i, each in enumerate(header) if bare(each) == bare(name) != ""]


def map_columns(table: Table, options: ReadOptions) -> Mapping:
    header, layout = list(table.header), layout_of(table.header)
    columns: dict[str, list[int]] = {}
    for role in options.columns:
        found = [index for name in options.names(role) for index in positions(name, header)]
        # With several files, the name given may be only another file's spelling.
        if found or not options.names(role):
            columns[role] = list(dict.fromkeys(found))
    chosen = set(columns)
    taken = {index for found in columns.values() for index in found}
    for role, names in layout.columns.items():
        if PART_OF.get(role, role) not in chosen:
            found = [index for name in names.split("|") for index in positions(name, header)]
            columns[role] = found[:1]
    if columns.get("skill_id") and not columns.get("skill"):
        columns["skill"] = columns.pop("skill_id")
    models = kc_models(header) if layout.kc_models else {}
    model = None
    if models and "skill" not in chosen:
        model = _choose_kc_model(table.name, list(models), options.kc_model)
        columns["skill"] = models[model]
    free = ["" if index in taken else name for index, name in enumerate(header)]
    for role in ROLES if layout is GENERIC else (*REQUIRED, "class", "prediction"):
        if role not in chosen and not columns.get(role):
            columns[role] = _recognise(table, role, free)
    if layout is GENERIC:
        _place_bare_time(table, free, columns, chosen)
    return Mapping(layout, {role: at for role, at in columns.items() if at}, model)


def require_roles(table: Table, mapping: Mapping, options: ReadOptions) -> None:
    for role in REQUIRED:
        if role not in mapping.columns:
            given = f" named {quoted(options.names(role))}" if options.names(role) else ""
            raise Question(
                f"{table.name} has no {role} column{given}. A log needs student, skill and "
                f"correct; its columns are {quoted(table.header, 12)}. "
                f"Which one is the {role} column?",
                f"--column {role}=NAME",
                _choices(role, [name for name in table.header if name], options.names(role)),
            )


def _choices(
    role: str, names: Sequence[str], beside: tuple[str, ...] = ()
) -> dict[str, dict[str, object]]:
    return {name: {"columns": {role: (*beside, name)}} for name in names}


def _recognise(table: Table, role: str, header: list[str]) -> list[int]:
    found = candidates(role, header)
    names = [header[index] for index in found]
    if len(found) < 2 or (role == "skill" and len(set(names)) == 1):
        return found
    if len(set(names)) == 1:
        raise InputError(
            f"{table.name} has {len(found)} columns named {quoted(names[:1])}. "
            f"Rename or remove all but the {role} column."
        )
    raise Question(
        f"{table.name}: {quoted(names)} could each be the {role} column. Which is meant?",
        f"--column {role}=NAME",
        _choices(role, names),
    )


def _place_bare_time(
    table: Table, header: list[str], columns: dict[str, list[int]], chosen: set[str]
) -> None:
    """A column called only "Time" is told by its cells: dates, times of day, or durations."""
    index = next((i for i, name in enumerate(header) if bare(name) in ("time", "times")), None)
    if index is None:
        return
    cells = [row[index].strip() for row in table.sample if index < len(row) and row[index].strip()]
    vacant = [
        role
        for role in ("response_time", "timestamp", "time_of_day")
        if role not in chosen and not columns[role]
    ]
    if unit_of(header[index]):
        possible = ["response_time"]
    elif 2 * sum(bool(re.search(_DATE, cell)) for cell in cells) > len(cells):
        possible = ["timestamp"]
        if "timestamp" not in chosen and [bare(header[i]) for i in columns["timestamp"]] == [
            "date"
        ]:
            vacant.append("timestamp")
    elif any(":" in cell for cell in cells):
        possible = ["response_time", "time_of_day" if columns["timestamp"] else "timestamp"]
    else:
        possible = ["response_time", "timestamp"]
    possible = [role for role in possible if role in vacant and cells]
    if len(possible) > 1:
        name = header[index]
        raise Question(
            f"{table.name}: does {quoted([name])} say how long each answer took, or when it was "
            "given?",
            " or ".join(f"--column {role}={name}" for role in possible),
            {
                label: {"columns": {role: (name,)}}
                for label, role in zip(
                    ("How long it took", "When it was given"), possible, strict=True
                )
            },
        )
    if possible:
        columns[possible[0]] = [index]


def kc_models(header: Sequence[str]) -> dict[str, list[int]]:
    models: dict[str, list[int]] = {}
    for index, name in enumerate(header):
        if found := re.fullmatch(r"KC ?\((.+)\)(\.\d+)?", name, re.IGNORECASE):
            models.setdefault(found[1], []).append(index)
    return models


def _choose_kc_model(file: str, models: list[str], wanted: str | None) -> str:
    if wanted is not None:
        found = positions(wanted, models)
        require(found, f"{file} has no KC model {quoted([wanted])}. Choose from {quoted(models)}.")
        return models[found[0]]
    return min(
        models, key=lambda name: {"default": 0, "singlekc": 2, "uniquestep": 2}.get(bare(name), 1)
    )
