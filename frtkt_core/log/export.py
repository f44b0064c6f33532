"""Writing tables, as CSV that is safe to open in a spreadsheet or as Parquet."""

import codecs
import io
import re
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from frtkt_core.errors import require
from frtkt_core.files import Content
from frtkt_core.log.log import Log, problems_recur
from frtkt_core.log.names import PARTS, renamed, single_skills_of

EXPORT_ID = "frtkt_answer"
EXPORT_SHARED = "frtkt_shared_problems"
_FORMULA = re.compile(r"(?!-?[\d.]+\Z)['\s]*[-=+@]")
_MAYBE_FORMULA = "[^0-9A-Za-z]"


def guarded(text: str) -> str:
    """The text, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """The text without the apostrophe that `guarded` adds."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def write_csv(frame: pd.DataFrame, file: BinaryIO) -> None:
    """Write a table as CSV, with every text and header `guarded`."""

    def safe(values: pd.Series) -> Any:
        if values.dtype == "str" and not values.str.match(_MAYBE_FORMULA).any():
            return values  # most columns, and far quicker than a look at each cell
        return renamed(values.astype("category").array, lambda cell: guarded(str(cell)))

    texts = frame.select_dtypes(["category", "str", "object"])
    frame = frame.assign(**{name: safe(values) for name, values in texts.items()})
    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.rename_columns([guarded(name) for name in table.column_names])
    csv.write_csv(table, file, csv.WriteOptions(batch_size=2**14))


def csv_download(frame: pd.DataFrame) -> bytes:
    """A table as CSV bytes, with the byte-order mark that Excel needs to read it as UTF-8."""
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)
    write_csv(frame, file)
    return file.getvalue()


def table_content(frame: pd.DataFrame, path: Path) -> Content:
    """A table as `write_files` takes it: Parquet if the path says so, and otherwise CSV."""
    require(
        path.suffix.lower() in ("", ".csv", ".txt", ".parquet"),
        f"{path.name} would hold CSV under another format's name. End it in .csv or .parquet.",
    )
    if path.suffix.lower() == ".parquet":
        return partial(parquet.write_table, pa.Table.from_pandas(frame, preserve_index=False))
    return partial(write_csv, frame)


def labelled(frame: pd.DataFrame, simulated: bool) -> pd.DataFrame:
    """The table, with a `simulated` column if it comes from simulated data."""
    return frame.assign(simulated=True) if simulated else frame


def clean_table(log: Log) -> pd.DataFrame:
    """The log as a table that reads back as the same log."""
    answers = log.answers.drop(columns=["response", "sitting"], errors="ignore")
    answers[EXPORT_ID] = np.arange(1, len(log) + 1)
    if "doubtful_date" in answers:  # written as ambiguously as it came, and not as our guess
        certain = answers["timestamp"].dt.strftime("%Y-%m-%d %H:%M:%S.%f")
        answers["timestamp"] = answers.pop("doubtful_date").astype("str").fillna(certain)
    answers["skill"] = renamed(answers["skill"].array, partial(_as_a_cell, log))
    if not log.problems_in_skills and problems_recur(answers):
        answers[EXPORT_SHARED] = True
    return labelled(log.origins.attached_to(answers), log.simulated)


def _as_a_cell(log: Log, skill: str) -> str:
    """A joint skill keeps its name, unless that would read back as one skill."""
    parts = log.joint_skills.get(skill, (skill,))
    return skill if single_skills_of(skill, log.skills.__contains__) == parts else PARTS.join(parts)
