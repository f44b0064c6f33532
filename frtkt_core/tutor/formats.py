"""Reading and writing BKT parameters for OATutor, pyBKT and hmm-scalable, or as a plain table."""

import io
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from frtkt_core.bkt.settings import PARAMETERS, Parameters
from frtkt_core.errors import InputError, Question, quoted, require
from frtkt_core.files import to_json
from frtkt_core.log import names as text
from frtkt_core.log.export import unguarded, write_csv
from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.reading import ReadOptions, Upload
from frtkt_core.reading.cells.numbers import Column, numbers
from frtkt_core.reading.formats.table import Table
from frtkt_core.reading.opening import AnySource, named, open_tables
from frtkt_core.tutor.settings import MOST_LEAST

LARGEST_BYTES = 64 * 2**20
NEEDED, _KNOWN = PARAMETERS[:-1], (*PARAMETERS, "threshold", "exit", "in_a_row", "least")
_REMARKS = ("students", "source", "why", "unsafe", "simulated", "")
_OATUTOR = {
    "prior": "probMastery",
    "learn": "probTransit",
    "slip": "probSlip",
    "guess": "probGuess",
}
_PYBKT = dict(zip(PARAMETERS, ("prior", "learns", "guesses", "slips", "forgets"), strict=True))
_HEADERS = {
    "skill": "(skill|kc|knowledgecomponent|topic)(name|id)?",
    "prior": "(p|prob)?(prior|init(ial)?|l0|know(n|ledge)?)",
    "mastery": "(p|prob)?mastery",
    "threshold": "(mastery)?threshold",
    "in_a_row": "inarow",
    "learn": "(p|prob)?(learns?|t|transit(ion)?)",
    "guess": "(p|prob)?(guess(es)?|g)",
    "slip": "(p|prob)?(slips?|s)",
    "forget": "(p|prob)?(forgets?|f)",
    **{name: name for name in ("param", "value", "exit", "least")},
}
_KINDS = (
    "Give OATutor's JSON, pyBKT's table, hmm-scalable's model, or a table with the columns skill, "
    "prior, learn, guess and slip."
)
Values = Iterable[tuple[str, str, Any]]
"""A skill, a parameter's name, and its value."""


def load_parameters(source: AnySource) -> ParameterSet:
    """Read a tutor's BKT parameters, in any of `FORMATS`.

    `source` is a path, an open file or a DataFrame. Each skill needs its prior, learn, guess and
    slip, and may have a forget and a threshold. The set is given the file's name.
    """
    ((file,),) = named(source)
    data = b"" if isinstance(file.source, pd.DataFrame) else _content(file.source, file.name)
    start = data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith((b"{", b"[")):
        kind, values = "oatutor", _from_oatutor(file.name, data)
    elif start.startswith(b"SolverId"):
        content = data.decode(json.detect_encoding(data), "replace")
        kind, values = "hmm-scalable", _from_hmm_scalable(file.name, content)
    else:
        table = _table(file)
        kind, values = "pybkt" if "param" in _columns(table.header) else "csv", _from_table(table)
    found = _checked(file.name, values)

    def by_skill(name: str) -> dict[str, float]:
        return {skill: float(own[name]) for skill, own in found.items() if name in own}

    thresholds, exits, in_a_row, least = map(by_skill, ("threshold", "exit", "in_a_row", "least"))
    cause = f"{file.name} is an early exit, which runs beside a tutor's own parameters."
    require(in_a_row or not exits, f"{cause} Give those instead, and keep the exit running.")
    skills = {
        skill: Parameters(*(float(own.get(name, 0)) for name in PARAMETERS))
        for skill, own in found.items()
    }
    run, waits = (int(max(each.values(), default=0)) for each in (in_a_row, least))
    others = _other_columns(table) if kind == "csv" else {}
    return ParameterSet(skills, None, file.name, kind, thresholds, exits, run, waits, others)


def _other_columns(table: Table) -> dict[str, dict[str, str]]:
    """The columns that are neither parameters nor our own remarks, each by skill."""
    at = _columns(table.header)
    others = [i for i in range(len(table.header)) if i not in at.values()]
    others = [i for i in others if table.header[i] not in _REMARKS]
    cells = table.read([at["skill"], *others]).columns
    texts = {i: _texts(cells[i]).fillna("").map(unguarded) for i in (at["skill"], *others)}
    return {table.header[i]: dict(zip(texts[at["skill"]], texts[i], strict=True)) for i in others}


def _texts(cells: Any) -> pd.Series:
    return pd.Series(text.names(cells)).astype("str")


def _content(source: Any, name: str) -> bytes:
    try:
        if isinstance(source, Upload):
            data = source.data
        else:
            with Path(source).open("rb") as file:
                data = file.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {source}: {error.strerror}. Check the path.") from error
    require(len(data) <= LARGEST_BYTES, f"{name} is past the limit of 64 MB. {_KINDS}")
    return data


def _checked(name: str, values: Values) -> dict[str, dict[str, float]]:
    found: dict[str, dict[str, float]] = {}
    for skill, parameter, value in values:
        about = f"In {name}, {parameter} for {quoted([skill])}"
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        require(
            is_number and 0 <= value <= (MOST_LEAST if parameter in ("in_a_row", "least") else 1),
            f"{about} is {value if is_number else quoted([value])}. Give a number from 0 to 1.",
        )
        require(
            found.setdefault(skill, {}).setdefault(parameter, value) == value,
            f"{about} has several values. Give one for each skill.",
        )
    require(found, f"{name} holds no parameters. {_KINDS}")
    for skill, own in found.items():
        missing = [each for each in NEEDED if each not in own]
        require(not missing, f"In {name}, {quoted([skill])} has no {' or '.join(missing)}. Add it.")
    return found


def _from_oatutor(name: str, data: bytes) -> Values:
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not JSON ({error}). {_KINDS}") from error
    other_kind = f"{name} is JSON of another kind. {_KINDS}"
    require(isinstance(content, dict), other_kind)
    for own in content.values():
        require(isinstance(own, dict) and own.keys() & _OATUTOR.values(), other_kind)
    for skill, own in content.items():
        yield from ((skill, each, own[key]) for each, key in _OATUTOR.items() if key in own)


def _from_hmm_scalable(name: str, content: str) -> Values:
    """Read hmm-scalable's model, which lists the known state first, and the right answer first."""
    number = r"\t *([-+.\de]+)"
    block = rf"^\d+\t(.+)\nPI{number * 2}\nA{number * 4}\nB{number * 4}$"
    lines = "\n".join(line.rstrip() for line in content.splitlines())
    found, stated = re.findall(block, lines, re.M), re.search(r"^nK\t(\d{1,9})$", lines, re.M)
    require(
        re.match(r"\s*SolverId\t1\b", lines) and stated and int(stated[1]) == len(found),
        f"{name} is cut short, or is not hmm-scalable's model by skill, of two states and two "
        "results. Fit it with -s 1.1.",
    )
    for skill, *cells in found:
        prior, _, _, forget, learn, _, _, slip, guess, _ = pd.to_numeric(cells, "coerce").tolist()
        yield from zip([skill] * 5, PARAMETERS, (prior, learn, guess, slip, forget), strict=True)


def _columns(header: Iterable[str]) -> dict[str, int]:
    """Each role's column. One called mastery is the prior, or beside a prior the threshold."""
    found = {
        role: at
        for at, name in reversed(list(enumerate(header)))
        for role, pattern in _HEADERS.items()
        if re.fullmatch(pattern, text.bare(name))
    }
    if (mastery := found.pop("mastery", None)) is not None:
        found.setdefault("threshold" if "prior" in found else "prior", mastery)
    return found


def _table(file: Any) -> Table:
    try:
        tables = list(open_tables(file, ReadOptions(), [], lambda row: len(_columns(row))))
    except Question as question:
        raise InputError(f"{question.text} Give the parameters as one table, in UTF-8.") from None
    except InputError as error:
        cause = getattr(error, "cause", str(error).split(". ")[0] + ".")
        raise InputError(f"{cause} {_KINDS}") from None
    require(len(tables) == 1, f"{file.name} holds several tables. Give only one of them.")
    return tables[0]


def _from_table(table: Table) -> Values:
    """Read a table with a row a skill or, as pyBKT writes it, a row a skill and parameter."""
    at = _columns(table.header)
    long = {"param", "value"} <= set(at)
    missing = [each for each in ("skill", *(() if long else NEEDED)) if each not in at]
    require(not missing, f"{table.name} has no column for {' or '.join(missing)}. {_KINDS}")
    cells, places = table.read_whole(sorted(at.values()))

    def texts(role: str) -> pd.Series:
        return _texts(cells[at[role]])

    def values(role: str) -> pd.Series:
        """Each number, or else the cell as it stands."""
        found, _ = numbers(Column(cells[at[role]], role, places, table.semicolons))
        return pd.Series(found, dtype=object).fillna(texts(role))

    skills = texts("skill").ffill() if long else texts("skill")  # a printed table names each once
    if long:
        names = texts("param").map(lambda name: next(iter(_columns([name])), name), "ignore")
        parts = [(names, values("value"))]
    else:
        parts = [([each] * len(skills), values(each)) for each in _KNOWN if each in at]
    for names, column in parts:
        for row, (skill, name, value) in enumerate(zip(skills, names, column, strict=True)):
            if pd.notna(value):
                require(pd.notna(skill), f"{places.name(row)} names no skill. Add it.")
                require(name in _KNOWN, f"{places.name(row)} names no parameter of BKT. {_KINDS}")
                yield unguarded(skill), name, value
            elif pd.notna(skill) and name in NEEDED:
                yield skill, name, ""


def _as_csv(table: pd.DataFrame) -> str:
    write_csv(table, file := io.BytesIO())
    return file.getvalue().decode()


def _as_oatutor(table: pd.DataFrame) -> str:
    require(
        "forget" not in table,
        "OATutor has no forgetting. Fit without it, or choose another format.",
    )
    columns = table.set_index("skill")[list(_OATUTOR)].rename(columns=_OATUTOR)
    return to_json(columns.to_dict("index"))


def _as_pybkt(table: pd.DataFrame) -> str:
    wide = table.set_index("skill").reindex(columns=PARAMETERS, fill_value=0.0)
    wide = wide.rename(columns=_PYBKT).rename_axis(columns="param")
    long = wide.stack().reset_index(name="value")
    return _as_csv(long.assign(**{"class": "default"})[["skill", "param", "class", "value"]])


def _as_hmm_scalable(table: pd.DataFrame) -> str:
    broken = table["skill"][table["skill"].str.contains(r"[\t\r\n]")]
    require(
        broken.empty,
        f"hmm-scalable cannot hold the tab or line break in {quoted(broken, 1)}. Choose another "
        "format.",
    )
    lines = ["SolverId\t1.1", f"nK\t{len(table)}", "nG\t1", "nS\t2", "nO\t2", "nZ\t1"]
    lines.append("Null skill ratios\t  1.0000000\t  0.0000000")
    rows = table.reindex(columns=["skill", *PARAMETERS], fill_value=0.0).to_numpy().tolist()
    for number, (skill, prior, learn, guess, slip, forget) in enumerate(rows):
        lines.append(f"{number}\t{skill}")
        start, moves = (prior, 1 - prior), (1 - forget, forget, learn, 1 - learn)
        results = (1 - slip, slip, guess, 1 - guess)
        for name, cells in (("PI", start), ("A", moves), ("B", results)):
            lines.append("\t".join([name, *(f"{cell:.10f}" for cell in cells)]))
    return "\n".join(lines) + "\n"


class Format(NamedTuple):
    """A format's name, a usual name for its file, what writes a table in it, and how to use it."""

    label: str
    file: str
    write: Callable[[pd.DataFrame], str]
    recipe: str


FORMATS = {
    "csv": Format(
        "a table",
        "parameters.csv",
        _as_csv,
        "Start each student's mastery of a skill at its prior, and update it after each first "
        "response. Stop when it is at least the skill's threshold.",
    ),
    "oatutor": Format(
        "OATutor",
        "defaultBKTParams.json",
        _as_oatutor,
        "Put it in place of bkt-params/defaultBKTParams.json, and set MASTERY_THRESHOLD to "
        "{threshold} in src/config/config.js. OATutor throws if a lesson's skill is missing, so "
        "give today's file first, and every key is kept. Unlike the replay, it updates only a "
        "step's first skill, and compares the product of mastery over a problem's steps, so it may "
        "ask more. A returning student keeps the old parameters of skills already practised.",
    ),
    "pybkt": Format(
        "pyBKT",
        "pybkt-parameters.csv",
        _as_pybkt,
        "pyBKT loads only pickles. Set model.coef_ from this table, and call fit with fixed=True, "
        "as the manual shows. It stops nobody itself, so compare its state predictions with the "
        "thresholds.",
    ),
    "hmm-scalable": Format(
        "hmm-scalable",
        "hmm-model.txt",
        _as_hmm_scalable,
        "Run predicthmm -p 2 DATA hmm-model.txt OUT, with 1 for right and 2 for wrong in DATA. It "
        "stops nobody, but gives the mastery before each answer, to compare with the thresholds.",
    ),
}
