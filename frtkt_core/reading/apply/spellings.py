"""Giving each name one spelling, across all files and a test log too."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from frtkt_core.log import names as text
from frtkt_core.log.audit import Adjustment, Fate
from frtkt_core.log.log import NAMED
from frtkt_core.log.name_matching import rarer_spellings
from frtkt_core.log.origins import no_names
from frtkt_core.reading.apply.role_cells import adjusted
from frtkt_core.reading.apply.rows import Rows
from frtkt_core.reading.plan import Plan


def one_spelling(files: list[Rows], plan: Plan) -> tuple[list[Rows], tuple[str, ...]]:
    """The files with one spelling for each name, and an example to ask about.

    The example is two student ids that differ in case and were merged unasked. It may be empty.
    """
    typed_by_people = any(not file.layout.known for file in files)
    loose = typed_by_people if plan.ignore_case is None else plan.ignore_case
    pair: tuple[str, ...] = ()
    for column in NAMED:
        if same := {"student": plan.same_students, "skill": plan.same_topics}.get(column):
            files = [_respelled(file, column, dict(same)) for file in files]
        counts = _counts(files, column)
        variants = rarer_spellings(counts) if loose else {}
        if column == "student" and plan.ignore_case is None:
            cased = (each for each in variants.items() if len(set(map(text.untypeset, each))) > 1)
            pair = next(cased, ())
        if usual := variants | _whole_numbers(counts.index):
            files = [_respelled(file, column, usual) for file in files]
    no_ids = [file for file in files if file.inputs[0].mark_book and "student_id" not in file.frame]
    files = _namesakes_apart(files, "class", no_ids)
    return _namesakes_apart(files, "student_id", files), pair


def _namesakes_apart(files: list[Rows], by: str, evidence: list[Rows]) -> list[Rows]:
    """Add the class or id, in brackets, to each name that has several in the `evidence`."""
    known = [file.frame[["student", by]] for file in evidence if by in file.frame]
    if not known:
        return files
    pairs = pd.concat([each.drop_duplicates().dropna().astype("str") for each in known])
    ids = pairs[by].str.lower().str.removesuffix(".0").groupby(pairs["student"]).nunique()

    def apart(file: Rows) -> Rows:
        frame = file.frame
        in_brackets = text.renamed(frame[by].array, lambda name: f"({name})")
        in_brackets[~frame["student"].isin(ids.index[ids > 1]).to_numpy()] = np.nan
        names = text.joined([frame["student"].array, in_brackets], " ")
        return replace(file, frame=frame.assign(student=names))

    return [apart(file) if by in file.frame else file for file in files]


def _counts(files: list[Rows], column: str) -> pd.Series:
    """How many of the rows that may be answers have each name."""
    frames = [file.frame for file in files if column in file.frame]
    parts = [own[column].array[own["fate"].to_numpy() == Fate.ANSWER] for own in frames]
    counts = union_categoricals(parts or [no_names(0)]).value_counts()
    return counts.set_axis(counts.index.categories)[counts.to_numpy() > 0]


def _whole_numbers(names: pd.Index) -> dict[str, str]:
    """Map names such as 1.0 to 1, as pandas writes ids so when one is missing.

    Beside 1.1, though, 1.0 is a name of its own.
    """
    decimals = names[names.str.fullmatch(r"-?[0-9]+\.[0-9]+")].tolist()
    whole = {name: name.removesuffix(".0") for name in decimals}
    all_whole = whole and all(name.endswith(".0") for name in decimals)
    return whole if all_whole and names.isin(whole.values()).any() else {}


def _respelled(file: Rows, column: str, usual: dict[str, str]) -> Rows:
    if column not in file.frame:
        return file
    names = file.frame[column]
    frame = adjusted(file.frame, names.isin(usual), Adjustment.RESPELLED)
    merged = text.renamed(names.array, lambda name: usual.get(name, name))
    return replace(file, frame=frame.assign(**{column: merged}))
