"""How a log's files were read, in words, for the page, the terminal and the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from frtkt_core.errors import InputError, Question, counted, quoted
from frtkt_core.log import Log
from frtkt_core.log.audit import Audit, Input
from frtkt_core.quizzes.blanks import with_blanks
from frtkt_core.reading.cells.numbers import NAMES
from frtkt_core.reading.excerpts import Proposal
from frtkt_core.reading.layouts import PARTS
from frtkt_core.reading.plan import TablePlan
from frtkt_core.reading.vocabulary import ROLES, ROW_ROLES

MOST_ROWS = 12


@dataclass(frozen=True)
class Reading:
    """How a group of files was read, all in the same way.

    `roles` gives the headers that played each role, and `unused` the other headers.
    """

    description: str
    roles: dict[str, tuple[str, ...]]
    unused: tuple[str, ...]

    def pairs(self) -> list[tuple[str, str]]:
        """Each role in words, with its columns."""
        roles = sorted(self.roles, key=lambda role: [*ROLES, role].index(role))
        return [(_worded(role), _listed(self.roles[role])) for role in roles]

    @property
    def left_over(self) -> str:
        if self.unused:
            return f"Columns not used: {quoted(self.unused, 40)}."
        return "Every column was used."

    def lines(self) -> Iterator[str]:
        roles = ", ".join(f"{role} = {quoted(names, 4)}" for role, names in self.roles.items())
        yield f"{self.description} Columns: {roles}."
        yield self.left_over


def readings(audit: Audit) -> list[Reading]:
    """A `Reading` for each group of a log's files that were read alike."""
    alike: dict[tuple[str, str], list[Input]] = {}
    for each in audit.inputs:
        facts = ", ".join(_facts(each))
        alike.setdefault((facts, str((each.columns, each.unused_columns))), []).append(each)
    found = []
    for (facts, _), inputs in alike.items():
        names = ", ".join(each.name for each in inputs[:3])
        more = f" and {counted(len(inputs) - 3, 'more file')}" if inputs[3:] else ""
        description = f"{names}{more}: {facts}."
        found.append(Reading(description, inputs[0].columns, inputs[0].unused_columns))
    return found


def size_sentence(log: Log) -> str:
    """How many answers, students and skills a log has, and how many rows gave them."""
    rows, answers = log.audit.rows_read, counted(len(log), "answer")
    # A mark book's other cells are mostly its topics and totals, which nobody takes for answers.
    fewer = rows > len(log) and not log.audit.has_mark_book
    start = f"{counted(rows, log.audit.noun)} gave {answers}" if fewer else answers
    students, skills = counted(len(log.students), "student"), counted(len(log.skills), "skill")
    absent = len(log.audit.absent)
    more = f" {counted(absent, 'more student')} {'has' if absent == 1 else 'have'} no marks."
    return f"{start} by {students} on {skills}.{more * bool(absent)}"


def waiting_sentences(proposal: Proposal, error: InputError, hide_names: bool) -> tuple[str, str]:
    """What is known of files that are not yet read, and what they wait for."""
    tables = [each for each in proposal.tables.values() if each.plan.shape != "side"]
    asked = [own for own in tables if not own.plan.is_settled or str(error).startswith(own.name)]
    table = next(iter(asked or reversed(tables)), None)
    if isinstance(error, Question) and not asked:  # as when it is about a workbook's sheets
        table = next((own for own in tables if own.name in error.text), None)
    name = table.name if table and not hide_names else "The new file"
    if not isinstance(error, Question):
        return f"{name} cannot be read yet.", "The reason is below."
    headline = f"{name} has {counted(len(error.doubts), 'question')} for you."
    if not (table and table.plan.questions):
        return headline, "It is read once they are answered."
    columns = counted(len(table.plan.questions), "column")
    return headline, f"So far it reads as a mark book, with marks in {columns}."


def results_sentence(log: Log) -> str:
    """How many of a log's answers are right, and how many are timed."""
    facts, (marked, blank) = log.summary(), with_blanks(log)
    said = f"{facts['correct_rate']:.1%} are right."
    if log.has("points") or blank.any():
        earned, offered = (each.sum() for each in marked.marks)
        blanks = f", counting {counted(blank.sum(), 'blank')} as 0" * bool(blank.any())
        said = f"They earned {earned / offered:.1%} of the marks{blanks}."
    if facts["timed"]:
        said += f" {facts['timed']:,} are timed, with a median of {facts['median_seconds']:,.1f} s."
    return said


def quizzes_sentence(log: Log) -> str:
    """How many quizzes and classes a log has, and which were corrected. One alone is not said."""
    quizzes = log.audit.quizzes
    classes = dict.fromkeys(quiz.group for quiz in quizzes if quiz.group)
    said = f" There are {len(quizzes):,} quizzes" if quizzes[1:] else ""
    said += f", of the classes {quoted(classes)}." if len(classes) > 1 else "." * bool(said)
    corrected = dict.fromkeys(quiz.name for quiz in quizzes if quiz.files[1:])
    return said + f" A later copy has replaced {quoted(corrected)}." * bool(corrected)


def sentence(part: str, log: Log, audit: Audit | None = None) -> str:
    """The log in a sentence. A training or a test log says which it is, and names its files."""
    if part == "log":
        return size_sentence(log)
    inputs = (audit or log.audit).inputs
    files = f" {quoted((each.name for each in inputs), 3)}" if inputs else ""
    return f"{part.capitalize()} log{files}: {size_sentence(log)}"


def counts_of(log: Log, file: str) -> str:
    """The counts of answers, students, problems and skills that one file gave, as a sentence.

    It is empty if the log has no answer from that file.
    """
    own = log.answers[(log.sources["source_file"] == file).to_numpy()]
    sizes = {noun: own[noun].nunique() for noun in ("student", "problem", "skill")}
    counts = ", ".join(counted(size, noun) for noun, size in sizes.items() if size)
    right = "counted as right by the models" if log.has("points") else "right"
    right = f"{own['correct'].sum():,} {right}"
    return f"{counted(len(own), 'answer')}, {right}: {counts}." if len(own) else ""


def decisions(plan: TablePlan) -> Iterator[str]:
    """A sentence for each decision in a table's plan that its columns' roles do not show."""
    for row in plan.rows[:MOST_ROWS]:
        label = f" {quoted([row.label])}" if row.label else ""
        role = ROW_ROLES[row.role].lower() if row.role else "in question"
        yield f"Row {row.number}{label}: {role} ({row.basis})."
    left_out = [each for each in plan.columns if each.why and "question" not in (each.roles or ())]
    for why in dict.fromkeys(each.why for each in left_out):
        yield f"{quoted(each.header for each in left_out if each.why == why)}: {why.lower()}."
    full = [f"{each.full_marks:g}" for each in plan.questions.values() if each.full_marks]
    if set(full) - {"1"}:
        yield f"Full marks: {', '.join(full[:40])}{', ...' * bool(full[40:])}."
    meanings: dict[float | None, str] = {1: "right", 0: "wrong", None: "no answer"}
    if values := [
        f"{quoted([v.text])} {meanings.get(v.credit) or f'{v.credit:.0%}'}" for v in plan.values
    ]:
        yield f"Results: {', '.join(values[:20])}."


def side_tables(audit: Audit) -> list[str]:
    """A line for each side table, saying how many of the log's ids it matches."""
    lines = []
    for each in audit.side_tables:
        ids = counted(each.matched + each.unmatched, each.kind)
        spare = f" It has {each.spare:,} more, which the log does not." if each.spare else ""
        by = quoted([each.key])
        lines.append(f"{each.name} matches {each.matched:,} of the log's {ids}, by {by}.{spare}")
    return lines


def unused_parts(audit: Audit) -> list[str]:
    """Sentences that name the files, sheets and members of archives that were not read, and why."""
    reasons = dict.fromkeys(each.why for each in audit.unused)
    return [
        f"Not read ({why}): {quoted(each.name for each in audit.unused if each.why == why)}."
        for why in reasons
    ]


def _facts(each: Input) -> Iterator[str]:
    yield each.layout
    for what, name in (("sheet", each.sheet), ("KC model", each.kc_model)):
        if name:
            yield f"{what} {quoted([name])}"
    if each.encoding:
        yield f"encoded as {each.encoding}"
    if each.time_unit:
        yield f"times in {NAMES[each.time_unit]}"
    if each.title_rows:
        rows = "rows" if each.title_rows[1:] else "row"
        yield f"a title in {rows} {' and '.join(map(str, each.title_rows))}"


def _worded(role: str) -> str:
    return (PARTS[role][1] if role in PARTS else role).replace("_", " ").capitalize()


def _listed(names: tuple[str, ...]) -> str:
    if len(names) < 5:
        return ", ".join(names)
    return f"{len(names):,} columns, from {names[0]} to {names[-1]}"
