"""A few bytes that stand for gigabytes are refused, and never end the process."""

import gzip
import io
import signal
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from frtkt_core import InputError
from frtkt_core.reading import opening
from frtkt_core.reading.formats import decoder_process, decoders, delimited, limits
from tests.support import CASES, ROOT, read

HEADER, ROW = b"student,skill,correct\n", b"a,S,1\n"
STRAY_CELL = CASES / "faults" / "stray-cell.ods"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def members_of(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def xlsx(student="a", rows="", merges="", shared=""):
    """A log of two answers, followed by the XML of more `rows`."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["student", "skill", "correct"], [student, "S", 1], [student, "S", 0]):
        book.active.append(row)
    book.save(file)
    members, sheet = members_of(file.getvalue()), "xl/worksheets/sheet1.xml"
    end = f"{rows}</sheetData><mergeCells>{merges}</mergeCells>"
    members[sheet] = members[sheet].decode().replace("</sheetData>", end)
    if shared:
        members["xl/sharedStrings.xml"] = f"<sst><si><t>{shared}</t></si></sst>"
    return zipped(members)


def ods_with_every_cell_filled():
    members = members_of(STRAY_CELL.read_bytes())
    filled = b'repeated="90" office:value-type="float" office:value="1"/>'
    members["content.xml"] = members["content.xml"].replace(b'repeated="90"/>', filled)
    return zipped(members)


def parquet_of(student):
    file, rows = io.BytesIO(), len(student)
    table = pa.table({"student": student, "skill": repeated("S", rows), "correct": np.ones(rows)})
    parquet.write_table(table, file, compression="zstd", store_schema=False)
    return file.getvalue()


def repeated(value, rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [value])


def cell_at(place):
    return f'<row><c t="n" r="{place}"><v>1</v></c></row>'


EXPANDING = {
    "ods with repeated values": ods_with_every_cell_filled,
    "xlsx with a cell beyond its stated size": lambda: xlsx(rows=cell_at("BZ1000000")),
    "xlsx with one long shared string": lambda: xlsx(
        rows='<row><c t="s"><v>0</v></c></row>' * 3000, shared="y" * 30_000
    ),
    "xlsx with a long name merged down": lambda: xlsx(
        "y" * 30_000, cell_at("C3000"), '<mergeCell ref="A3:A1048576"/>'
    ),
    "zip of workbooks that would each pass": lambda: zipped(
        dict.fromkeys(("a.xlsx", "b.xlsx", "c.xlsx"), xlsx(rows=cell_at("C600000")))
    ),
    "parquet with runs": lambda: parquet_of(repeated("a", 3_000_000)),
    "parquet with one long text": lambda: parquet_of(repeated("y" * 5000, 100_000)),
    "parquet with one long binary": lambda: parquet_of(repeated(b"y" * 5000, 10_000)),
    "parquet with a long list": lambda: parquet_of(
        pa.ListArray.from_arrays([0, 5_000_000], np.ones(5_000_000, np.int64))
    ),
    "gzip": lambda: gzip.compress(HEADER + ROW * 5_000_000),
    "gzip of empty lines": lambda: gzip.compress(HEADER + ROW + b"\n" * 5_000_000 + ROW),
    "zip": lambda: zipped({"a.csv": HEADER + b"a" * 30_000_000}),
    "a wide header over empty lines": lambda: (
        HEADER.strip() + b",x" * 1900 + b"\n" * 9000 + ROW * 3
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("way", EXPANDING)
def test_a_file_that_expands_out_of_all_proportion_is_refused(way):
    with pytest.raises(InputError, match=r"expands to over \d+ MB|too much memory"):
        read(EXPANDING[way]())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak in Linux's unit.")
def test_a_script_with_no_main_guard_outlives_a_stray_cell_in_under_500_mb(tmp_path):
    (tmp_path / "script.py").write_text("""
import resource, sys
sys.path.insert(0, ".")
from frtkt_core import InputError, read_log

try:
    read_log(sys.argv[1])
except InputError as error:
    print(error)
print(len(read_log(sys.argv[2])))
whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
print(max(resource.getrusage(each).ru_maxrss for each in whose))
""")
    command = [sys.executable, tmp_path / "script.py", STRAY_CELL, CASES / "reading" / "log.ods"]
    # Through a shell, as a process inherits the peak of the one that starts it.
    shell = ["sh", "-c", '"$@"; exit $?', "sh"]
    output = subprocess.check_output([*shell, *command], cwd=ROOT, text=True)
    refusal, answers, kilobytes = output.splitlines()
    assert "stray cell" in refusal
    assert (answers, int(kilobytes) < 500_000) == ("3", True)


def test_a_zip_that_understates_a_member_is_not_unpacked():
    archive = bytearray(zipped({"a.csv": HEADER + ROW * 10_000_000}))
    struct.pack_into("<I", archive, archive.rindex(b"PK\1\2") + 24, 100)  # its stated size
    tracemalloc.start()
    with pytest.raises(InputError, match="cannot be opened"):
        read(bytes(archive))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_a_zip_that_cannot_be_unpacked_in_steps_is_refused():
    with pytest.raises(InputError, match="Unzip it"):
        read(zipped({"a.csv": HEADER + ROW}, zipfile.ZIP_BZIP2))


def test_a_part_that_is_read_twice_counts_once():
    allowance = limits.Allowance("a.zip", 0)
    for _ in range(2):
        allowance.charge("first", "", 10_000_000)
    with pytest.raises(InputError, match="over 16 MB"):
        allowance.charge("second", "", 10_000_000)


def test_a_panic_is_an_answer_like_any_error(monkeypatch):
    def panics():
        raise BaseException("index out of bounds")

    monkeypatch.setattr(decoders, "workbook", panics)
    assert decoders._answer("workbook", ()) == {"error": "index out of bounds"}


def test_threads_each_get_their_own_workbook():
    names = [f"pupil {number}" for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        logs = pool.map(read, [xlsx(name) for name in names])
    assert [log.students[0] for log in logs] == names


@pytest.mark.parametrize("step", [(opening, "as_utf8"), (delimited.arrow_csv, "read_csv")])
def test_running_out_of_memory_is_a_refusal(monkeypatch, step):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(*step, exhausted)
    with pytest.raises(InputError, match=r"log\.csv does not fit in the memory"):
        read(HEADER + ROW)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")
def test_a_decoder_that_is_killed_from_outside_is_not_blamed_on_the_file(monkeypatch):
    exchange = decoder_process._Child.exchange

    def killed_first(child, request):
        child.process.send_signal(signal.SIGKILL)
        return exchange(child, request)

    monkeypatch.setattr(decoder_process._Child, "exchange", killed_first)
    with pytest.raises(InputError, match="stopped from outside"):
        read((CASES / "misread" / "whole-rows-dimension.xlsx").read_bytes())
