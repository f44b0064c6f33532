"""A log's quizzes as the Data page lists them, and the files after each change to that list."""

from dataclasses import dataclass, replace
from datetime import date

from frtkt_core.classroom.sittings import days_of_files
from frtkt_core.log.quiz import Quiz
from frtkt_core.reading import Upload
from frtkt_core.reading.edits import Edit
from frtkt_core.workspace.files import Files, LoadedLogs


@dataclass(frozen=True)
class Listed:
    """A quiz, with how many `students` have marks, and its first and last `days` if it has any."""

    quiz: Quiz
    students: int
    days: tuple[date, date] | None


@dataclass(frozen=True, eq=False)
class QuizList:
    """The quizzes of the open log, class by class and in the order that the Class page takes."""

    data: LoadedLogs
    rows: tuple[Listed, ...]

    @classmethod
    def of(cls, data: LoadedLogs) -> "QuizList":
        quizzes = {quiz.file: quiz for quiz in data.log.audit.quizzes}
        sizes = data.log.answers["student"].groupby(data.log.sources["source_file"]).nunique()
        days = days_of_files(data.log).items()
        rows = (Listed(quizzes[file], sizes[file], own) for file, own in days if file in quizzes)
        return cls(data, tuple(sorted(rows, key=lambda each: each.quiz.group)))

    def can_swap(self, at: int) -> bool:
        """Whether a quiz can change places with the next. Two that have dates go by those."""
        if not 0 <= at < len(self.rows) - 1:
            return False
        one, other = self.rows[at : at + 2]
        by_date = one.days and other.days and one.days[0] != other.days[0]
        return one.quiz.group == other.quiz.group and not by_date

    def swapped(self, at: int) -> Files:
        order = [each.quiz.files[0] for each in self.rows]
        order[at], order[at + 1] = order[at + 1], order[at]
        files = self.data.files
        return replace(files, options=files.options.changed_to(quiz_order=tuple(order)))

    def dated(self, quiz: Quiz, day: date | None) -> Files:
        return self._said("quiz_dates", quiz, str(day or ""))

    def in_class(self, quiz: Quiz, name: str) -> Files:
        return self._said("quiz_classes", quiz, name.strip())

    def replaced(self, quiz: Quiz, upload: Upload) -> Files:
        files = self.data.with_more((upload,))
        return files.answered({"corrects": {files.names[-1]: quiz.files[0]}})

    def without(self, quiz: Quiz) -> Files:
        """A file goes altogether, unless another of its sheets is still in use."""
        files, rest = self.data.files, set(self.data.proposal.tables) - set(quiz.files)
        kept = [
            name for name in files.names if any(f"{own}/".startswith(f"{name}/") for own in rest)
        ]
        sheets = tuple(own for own in quiz.files if any(own.startswith(f"{n}/") for n in kept))
        return files.answered({"leave_out": sheets}).with_only(kept) if kept else Files()

    def _said(self, decision: str, quiz: Quiz, value: str) -> Files:
        """The files with this said of a quiz, in place of what was said of any of its versions."""
        edits = [Edit(decision, "", file) for file in quiz.files]
        options = self.data.files.options.edited(*edits, Edit(decision, value, quiz.files[0]))
        return replace(self.data.files, options=options)
