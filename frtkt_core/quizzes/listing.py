"""The list of quizzes that some mark books make, once corrections have taken their places."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import filterfalse

from frtkt_core.errors import Choice, Doubt, InputError, Question, quoted
from frtkt_core.log.quiz import Quiz
from frtkt_core.quizzes.classes import FEWEST_CHILDREN, are_strangers, classes_of
from frtkt_core.quizzes.sheets import MarkSheet, SheetIndex

SAME_MARKS = 0.8
BEYOND_LUCK = 0.6
"""How far marks must agree, on the way from what luck gives to all of them, to be the same."""
FEWEST_BY_LUCK = 10
"""With no name to go by, luck must be expected to leave this many marks different."""
CORRECTION, SITTING, CLASS = "A correction, to take its place", "A new sitting", "Another class"


@dataclass(frozen=True, kw_only=True)
class QuizChoices:
    """What the user has said of their mark books, each of which is known by its file's name.

    Attributes:
        corrects: By a file, the one whose place it takes.
        new: The files, children and topics that are new, though they are like earlier ones.
        quiz_classes: By a file, its class. Other quizzes of the same children follow it.
        quiz_dates: By a file, its day, as YYYY-MM-DD.
        quiz_order: Files in the order in which they were sat. The rest come after.
    """

    corrects: Mapping[str, str] = field(default_factory=dict)
    new: tuple[str, ...] = ()
    quiz_classes: Mapping[str, str] = field(default_factory=dict)
    quiz_dates: Mapping[str, str] = field(default_factory=dict)
    quiz_order: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        given = self.quiz_dates
        try:
            days = {file: str(date.fromisoformat(str(day))) for file, day in given.items()}
        except ValueError as error:
            cause = f"The quizzes' dates are {quoted(given.values())}."
            raise InputError(f"{cause} Write each as 2026-09-14.") from error
        object.__setattr__(self, "quiz_dates", days)

    @property
    def quiz_files(self) -> tuple[str, ...]:
        """The files that are named here."""
        keyed = (*self.corrects, *self.quiz_classes, *self.quiz_dates)
        return (*keyed, *self.corrects.values(), *self.quiz_order)


class Listing:
    """Takes mark books in the order given, and keeps each quiz's versions, the one in use last."""

    def __init__(self, said: QuizChoices) -> None:
        self.said = said
        self.versions: list[list[MarkSheet]] = []
        self._tabs: list[list[MarkSheet]] = []
        self._index = SheetIndex()

    def add(self, sheet: MarkSheet) -> str | None:
        """List a mark book, and return the name of any that it replaces.

        Raises a `Question` if it may be a correction, but only its name or its marks say so.
        """
        if self._tabs and self._tabs[-1][-1].workbook != sheet.workbook:
            self._tabs.clear()
        if versions := self._corrected_by(sheet):
            # A project may hold an early copy of a growing book after the full one.
            early = sheet.settled and len(sheet.cells) < SAME_MARKS * len(versions[-1].cells)
            if early and sheet.file not in self.said.corrects:
                versions.insert(-1, sheet)
                return None
            versions.append(sheet)
            self._place_new_tabs(versions)
            return versions[-2].file
        self.versions.append([sheet])
        self._tabs += self.versions[-1:] * bool(self._tabs)
        return None

    def _place_new_tabs(self, known: list[MarkSheet]) -> None:
        """Put a workbook's new sheets between the two known ones that they stand between.

        `_tabs` has the last known sheet before this one, and then the new ones.
        """
        if new := self._tabs[1:]:
            self.versions = [own for own in self.versions if own not in new]
            first, last = self.versions.index(self._tabs[0]), self.versions.index(known)
            at = max(first, last)
            self.versions[at:at] = new if first < last else new[::-1]
        self._tabs = [known]

    def _corrected_by(self, sheet: MarkSheet) -> list[MarkSheet] | None:
        like = self._index.add(sheet, SAME_MARKS)
        if sheet.file in self.said.new:
            return None
        for versions in self.versions if sheet.file in self.said.corrects else ():
            if self.said.corrects[sheet.file] in [own.file for own in versions]:
                return versions
        doubtful = []
        for versions in filterfalse(like.isdisjoint, reversed(self.versions)):
            old, named = versions[-1], any(map(sheet.has_the_name_of, versions))
            kept, same_marks = old.share_in(sheet), _have_the_same_marks(old, sheet, named)
            same_days = 2 * len(old.dates & sheet.dates) >= len(old.dates) or not sheet.dates
            one_holds_the_other = 1 in (kept, sheet.share_in(old))
            sure = named and kept >= SAME_MARKS
            sure |= sheet.settled and (named or one_holds_the_other)
            again = any(own.content == sheet.content for own in versions)
            if again or (sure and same_marks and same_days):
                return versions
            if same_marks or (named and same_days):
                doubtful.append((same_marks, kept, versions))
        if doubtful and not sheet.settled:
            self.versions.append([sheet])  # so that later files are compared with it too
            raise Question(self._doubt(sheet, max(doubtful, key=lambda each: each[:2])[2]))
        return None

    def _doubt(self, sheet: MarkSheet, versions: list[MarkSheet]) -> Doubt:
        old, file, key = versions[-1], sheet.file, versions[0].file
        kept, named = old.share_in(sheet), any(map(sheet.has_the_name_of, versions))
        theirs = _given(self.said.quiz_classes, versions) or _title(versions)
        choices: dict[str, Choice] = {
            CORRECTION: {"corrects": {file: key}},
            SITTING: {"new": (file,)},
            CLASS: {"new": (file,), "quiz_classes": {key: theirs, file: _title([sheet])}},
        }
        same = f"{round(kept * len(old.cells)):,} of"
        cause = f"the name of {old.file}, and {same} its {len(old.cells):,} marks unchanged"
        cause = cause if named else f"{same} the {len(old.cells):,} marks in {old.file} unchanged"
        likely = SITTING if kept < old.luck + BEYOND_LUCK / 2 * (1 - old.luck) else None
        if _have_the_same_marks(old, sheet, named):
            likely = CORRECTION if kept >= SAME_MARKS else None
            choices["An earlier copy, to leave out"] = {"leave_out": (file,)}
        enough = min(len(old.children), len(sheet.children)) >= FEWEST_CHILDREN
        if enough and are_strangers(old.children, sheet.children):
            likely, cause = CLASS, f"the name of {old.file}, but hardly any of its children"
            choices[CLASS] = choices.pop(SITTING)  # which their names will show
        text = f"{file} has {cause}. Is it a correction, a new sitting or another class?"
        return Doubt(f"quiz {file}", text, choices, likely, guess=likely or SITTING)

    def quizzes(self) -> Iterator[tuple[Quiz, list[str]]]:
        """Each quiz in its order, with the class of each of its rows."""
        said = self.said
        places = {file: at for at, file in enumerate(said.quiz_order)}
        listed = sorted(
            self.versions, key=lambda own: min(places.get(v.file, len(places)) for v in own)
        )
        given = [_given(said.quiz_classes, own) for own in listed]
        classes = classes_of([own[-1] for own in listed], [*map(_title, listed)], given)
        groups = [rows[0] if len(set(rows)) == 1 else "" for rows in classes]
        stems = [own[0].parts[-1] for own in listed]
        counts = Counter(zip(groups, stems, strict=True))
        for versions, rows, group, stem in zip(listed, classes, groups, stems, strict=True):
            # Where each week's workbook has a sheet a class, the sheet's name is not the quiz's.
            parts = [part for part in versions[0].parts if part != group]
            name = "/".join(parts) if parts and (counts[group, stem] > 1 or stem == group) else stem
            if versions[0].parts[-1] != versions[0].sheet == versions[-1].parts[-1] != group:
                name = versions[-1].parts[-1]  # the first sheet of a workbook that has grown
            files = tuple(own.file for own in versions)
            yield Quiz(name, files, stem, group, _given(said.quiz_dates, versions)), rows


def _have_the_same_marks(one: MarkSheet, other: MarkSheet, named: bool) -> bool:
    """Whether most of the smaller book is in the larger, beyond what an easy quiz gives by luck."""
    small, large = sorted((one, other), key=lambda own: len(own.cells))
    differ = 1 - small.luck
    enough = named or differ * len(small.cells) >= FEWEST_BY_LUCK
    return enough and small.share_in(large) >= max(SAME_MARKS, 1 - (1 - BEYOND_LUCK) * differ)


def _title(versions: list[MarkSheet]) -> str:
    return "/".join(versions[0].parts)


def _given(values: Mapping[str, str], versions: list[MarkSheet]) -> str:
    """What was said of any version of a quiz."""
    return next((values[own.file] for own in versions if own.file in values), "")
