"""Scoring each answer once, though its rows, its file or its sheet were given twice."""

import re

import numpy as np
import pandas as pd

from frtkt_core.arrays import Ints, Mask
from frtkt_core.log import names as text
from frtkt_core.log.audit import Fate, Input
from frtkt_core.reading.apply.retries import raised
from frtkt_core.reading.apply.rows import Rows


def merge_repeats(rows: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Merge the rows of each answer into the first of them, which gains all of their skills.

    The rows come in time order. Also returns the share of the merged rows that name another problem
    than their first.
    """
    members, leaders = _repeats(rows)
    repeats, firsts = members[members != leaders], leaders[members != leaders]
    if not len(repeats):
        return rows, 0
    problem, correct = rows["problem"].array.codes, rows["correct"].to_numpy()
    fate = rows["fate"].to_numpy(copy=True)
    agree = correct[repeats] == correct[firsts]
    fate[repeats] = np.where(agree, Fate.REPEAT, Fate.CONFLICTING_REPEAT)
    skill = _with_skills_of(rows["skill"].array, firsts, repeats)
    merged = rows.assign(fate=fate, skill=skill, **raised(rows, firsts, repeats))
    return merged, float((problem[repeats] != problem[firsts]).mean())


def _with_skills_of(skill: pd.Categorical, firsts: Ints, repeats: Ints) -> pd.Categorical:
    codes, categories = skill.codes.astype(np.int32), skill.categories.tolist()
    others: dict[int, set[int]] = {}
    differs = codes[repeats] != codes[firsts]
    for first, code in zip(firsts[differs].tolist(), codes[repeats[differs]].tolist(), strict=True):
        others.setdefault(first, {int(codes[first])}).add(code)
    known = {name: code for code, name in enumerate(categories)}
    for first, parts in others.items():
        name = text.PARTS.join(categories[code] for code in parts)
        codes[first] = known.setdefault(name, len(known))
    return pd.Categorical.from_codes(codes, pd.Index(known, dtype="str"))


def _repeats(rows: pd.DataFrame) -> tuple[Ints, Ints]:
    """The positions of rows that may repeat an answer, and that of each one's first row."""
    keys: list[tuple[Mask, list[str]]] = []
    pinned = rows["pinned"].to_numpy()
    same_student = np.diff(rows["student"].array.codes) == 0
    if "answer_id" in rows:
        ids = rows["answer_id"]
        no_id = ids.isna().to_numpy()
        pinned = pinned & no_id
        numeric = pd.api.types.is_numeric_dtype(ids) and not no_id.any()
        if not (numeric and (np.diff(ids.to_numpy())[same_student] > 0).all()):
            keys.append((~no_id, ["student", "answer_id"]))
    if "moment" in rows:  # repeats are neighbours in time, which spares grouping the rest
        apart = np.concatenate([[True], ~same_student | (np.diff(rows["moment"]) > 0), [True]])
        pinned = pinned & ~(apart[:-1] & apart[1:])
    alike = ["student", "problem", "view", "order", "moment", "response_time", "correct"]
    keys.append((pinned, [name for name in alike if name in rows]))
    members, leaders = [np.empty(0, int)], [np.empty(0, int)]
    for usable, columns in (each for each in keys if each[0].any()):
        part = rows.loc[usable, columns].assign(position=np.flatnonzero(usable))
        grouped = part.groupby(columns, observed=True, dropna=False, sort=False)["position"]
        members.append(part["position"].to_numpy())
        leaders.append(grouped.transform("first").to_numpy(np.int64))
    return np.concatenate(members), np.concatenate(leaders)


SAME_WITH_A_DATE, SAME_WITHOUT = 0.8, 0.9
"""The share of its marks that a later copy of a file must keep, as a few may be corrected."""

FEWEST_MARKS, MOST_OF_ONE_MARK = 50, 0.8
"""With fewer marks, or a greater share of one value, two tables could agree by luck."""


def without_copies(files: list[Rows]) -> list[Ints]:
    """Each file's fates, with `REPEATED_FILE` for the rows that another table holds too."""
    fates, seen = [], set()
    for file in files:
        fates.append(fate := file.frame["fate"].to_numpy(copy=True))
        for each, part, (_, rows) in zip(
            file.inputs, file.parts, file.row_numbers.spans(), strict=True
        ):
            if each.sha256 and (each.sha256, part) in seen:
                fate[rows] = np.where(fate[rows] == Fate.EMPTY, Fate.EMPTY, Fate.REPEATED_FILE)
            seen.add((each.sha256, part))
    books = [at for at, file in enumerate(files) if file.inputs[0].mark_book]
    sheets = {(_sheet(each), each.sha256) for at in books for each in files[at].inputs}
    if len({name for name, _ in sheets}) < len(sheets):
        live = [np.flatnonzero(fates[at] == Fate.ANSWER) for at in books]
        marks = [_marks(files[at]).take(rows) for at, rows in zip(books, live, strict=True)]
        outdated = _outdated(pd.concat(marks, ignore_index=True))
        ends = np.cumsum([*map(len, live)])
        for at, answers, own in zip(books, live, np.split(outdated, ends), strict=False):
            fates[at][answers[own]] = Fate.REPEATED_FILE
    return fates


def _sheet(table: Input) -> str:
    return table.sheet or _file(table)


def _file(table: Input) -> str:
    """Its name, without its folder or the number that a second download gains."""
    name = table.name.removesuffix(f"/{table.sheet}").rpartition("/")[2]
    return re.sub(r" ?\(\d+\)", "", name)


def _marks(file: Rows) -> pd.DataFrame:
    """For each row: where it is, whether it is `dated`, its `mark`, and a hash of its `cell`."""
    sizes = np.diff(file.row_numbers.starts)
    cells = pd.DataFrame(
        {"student": file.frame["student"].array, "question": file.row_numbers.columns}
    )
    cells["sheet"] = pd.Categorical([*map(_sheet, file.inputs)]).repeat(sizes)
    cells["date"] = file.when.values if file.when else np.nan
    marks = pd.DataFrame({"cell": pd.util.hash_pandas_object(cells, index=False)})
    marks["table"] = np.repeat(file.row_numbers.files, sizes)
    marks["file"] = np.repeat([*map(_file, file.inputs)], sizes)
    marks["mark"] = file.frame.get("points", file.frame["correct"]).to_numpy(float)
    return marks.assign(dated=cells["date"].notna())


def _outdated(marks: pd.DataFrame) -> Mask:
    """Which marks are superseded by a fuller copy of their sheet, or by a later one as full."""
    from scipy import sparse  # slow to import

    table, _ = pd.factorize(marks["table"])
    value, _ = pd.factorize(pd.util.hash_pandas_object(marks[["cell", "mark"]], index=False))
    holds = (sparse.csr_array((np.ones(len(table)), (table, value))) > 0).astype(int)
    shared, size = (holds @ holds.T).tocoo(), holds.sum(axis=1)
    commonest = marks.groupby([table, "mark"], dropna=False).size().groupby(level=0).max()
    varied = (size >= FEWEST_MARKS) & (commonest.to_numpy() <= MOST_OF_ONE_MARK * size)
    old, new = shared.coords
    file, dated = (marks[name].groupby(table).first().to_numpy() for name in ("file", "dated"))
    same_file = file[old] == file[new]
    cases = [same_file & dated[old], same_file & varied[old], same_file | varied[old]]
    needed = np.select(cases, [SAME_WITH_A_DATE, SAME_WITHOUT, 1], np.inf)
    copied = shared.data >= needed * size[old]
    copied &= (size[new] > size[old]) | ((size[new] == size[old]) & (new > old))
    outdated, cell = np.zeros(len(marks), bool), marks["cell"].to_numpy()
    for each, by in pd.Series(new[copied]).groupby(old[copied]):
        own = table == each
        outdated[own] = np.isin(cell[own], cell[np.isin(table, by)])
    return outdated
