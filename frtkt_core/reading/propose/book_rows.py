"""The role of each row of a mark book.

A named row of marks is a student. It is something else only if arithmetic shows that, or if its
label and its cells both say so. Above the students are the topics, full marks, key and dates.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from frtkt_core.arrays import Mask
from frtkt_core.errors import quoted, require
from frtkt_core.log.names import as_response, bare
from frtkt_core.reading.cells import marks
from frtkt_core.reading.cells.dates import is_a_date
from frtkt_core.reading.plan import Basis, RowPlan, RowRole
from frtkt_core.reading.propose.arithmetic import CODES, statistics_of
from frtkt_core.reading.propose.book_columns import Columns
from frtkt_core.reading.propose.headings import is_a_full_name, is_no_name, is_spoken, is_wordy
from frtkt_core.reading.vocabulary import named, only_says, says

EDGE_ROWS = 12
"""How many rows at each end of a sheet may be labels, notes or totals."""
BELOW_THE_TOTALS = "It is below the class's totals, and is not in them"
_LIKE_MARKS = ("highest", "lowest", "median", "count of errors")
"""The statistics that a student's marks may well equal."""
_STATISTICS = ("total", "statistic", "marks", "full_marks", *_LIKE_MARKS)
_LABELS = ("topics", "key", "date", *_STATISTICS)
Finding = tuple[RowRole | None, Basis, str] | None


def total_in(cell: str) -> float:
    """Full marks from a cell such as 2, /2 or 2 marks."""
    found = re.fullmatch(r"[^\d-]*(\d+([.,]\d+)?([eE][-+]\d+)?)\D*", cell)
    return marks.number(found[1]) or np.nan if found else np.nan


class Rows:
    """Finds the `roles` of the rows that are not plainly students, by their place in the sheet.

    Each row goes through the `_as_` tests in turn, until one gives a `Finding`: a role, its basis
    and the reason. A role of None is to be asked about. `top` is the first place below the header.

    Attributes:
        choices: The possible roles of each row that is to be asked about, the likeliest first.
        text, points, filled, word, own_total: As in `Sheet`, but only over the questions.
        labels: Each row's name, or a cell beside it such as "Out of". It is `labelled` if that is
            made of our own words, and `odd` if it is shaped unlike the other names.
        earned: The sum of each row's marks.
        named: The rows below the header that have a name and answers.
        plain: Those of them that are surely students, being neither labelled nor odd at an end.
        totals: Each question's full marks so far, or NaN.
        totalled: The row of totals that counts only the rows above it, if there is one.
    """

    def __init__(self, file: str, columns: Columns, numbers: Sequence[int], top: int) -> None:
        self.file, self.columns, self.numbers, self.top = file, columns, numbers, top
        sheet, block, self.name = columns.sheet, columns.block, columns.having("student", "surname")
        self.text, self.points = sheet.text[:, block], sheet.points[:, block]
        self.filled, self.word = sheet.filled[:, block], sheet.word[:, block]
        self.used = np.asarray(sheet.filled.any(axis=1))
        self.common = np.asarray(sheet.common[:, block].all(axis=1))
        self.own_total = sheet.own_total[:, block]
        self.totals = np.array([columns.headings[at].total or np.nan for at in block])
        self.names = [" ".join(filter(None, row)) for row in sheet.text[:, self.name].tolist()]
        self.labels = self._labels()
        self.labelled = np.array([only_says(label, *_LABELS) for label in self.labels])
        self.responses = bool(columns.numeric[block].mean() < 0.5)
        self.answered = np.asarray((self.filled & (self.responses | ~self.word)).any(axis=1))
        self.earned = np.nansum(self.points, axis=1)
        has_name = np.array([bool(own) or not self.name for own in self.names])
        self.named = np.flatnonzero(self.answered & has_name & (np.array(numbers) > top))
        self.plain = self.named[~self.labelled[self.named]]
        self.odd = self._unlike_the_names()
        usual = np.flatnonzero(~self.odd[self.plain])
        self.plain = self.plain[usual.min(initial=len(self.plain)) : usual.max(initial=0) + 1]
        self.roles: dict[int, RowPlan] = {}
        self.choices: dict[int, tuple[RowRole, ...]] = {}
        self.totalled = len(numbers)
        rows = [at for at in np.flatnonzero(self.used).tolist() if at + 1 != top]
        # A phrase such as "Out of" has the first claim, before a word that may be a name.
        phrases = sorted(rows, key=lambda at: (at in self.plain, " " not in self.labels[at]))
        self._try(self._as_key, rows)
        self._try(self._as_full_marks, phrases)
        self._find_topics([at for at in rows if at not in self.roles])
        for test in (self._as_repeat, self._as_statistic, self._as_other):
            self._try(test, rows)
        why = "It may be the class's highest or lowest marks"
        self._try(lambda at: self._open(at, why, "left_out", "student"), self._highest_and_lowest())

    def _try(self, test: Callable[[int], Finding], rows: list[int]) -> None:
        for at in rows:
            if at not in self.roles and (found := test(at)):
                self.roles[at] = RowPlan(self.numbers[at], found[0], self.labels[at], *found[1:])

    def _labels(self) -> list[str]:
        sheet, labels = self.columns.sheet, list(self.names)
        for at, column in np.argwhere(sheet.word[:, : self.columns.block[0]]).tolist():
            cell = sheet.text[at, column]
            is_a_header = self.names[at] and at < self.top  # as "Target" may be, beside "Name"
            if column not in self.name and not is_a_header and cell[0].isalpha():
                labels[at] = cell if only_says(cell, *_LABELS) else labels[at]
        return labels

    def _unlike_the_names(self) -> Mask:
        """The rows that lack a number, or a full name, where nearly all of the others have one."""
        odd, inner = np.full(len(self.names), False), self.plain[2:-2]
        numbered = self.columns.sheet.filled[:, : min(self.name, default=0)].any(axis=1)
        for has in np.array([numbered, [*map(is_a_full_name, self.names)]]):
            odd |= ~has & (len(inner) > 3 and has[inner].mean() > 0.85)
        return odd

    def _open(self, at: int, why: str, *choices: RowRole, likely: bool = False) -> Finding:
        self.choices[at] = choices
        return None, "named" if likely else "guessed", why

    def _others(self, at: int) -> list[int]:
        """The rows that are surely students, or failing those, that may be."""
        rows = self.plain if (self.plain != at).any() else self.named
        return [row for row in rows.tolist() if row != at and row not in self.roles]

    def _theirs(self, at: int) -> set[str]:
        return set(self.text[self._others(at)].ravel())

    def _is_on_top(self, at: int) -> bool:
        return all(row in self.roles or row >= at for row in self.plain[:EDGE_ROWS].tolist())

    def _is_at_an_end(self, at: int) -> bool:
        return self._is_on_top(at) or at >= self.plain[-1]

    def _stands_out(self, at: int) -> bool:
        """Whether a row has a label that is unlike the students' names."""
        if not self.labelled[at] or self.labels[at] != self.names[at] or " " in self.labels[at]:
            return bool(self.labelled[at])
        full_names = [" " in self.names[row] for row in self._others(at)]
        return at < self.top or (len(full_names) > 3 and all(full_names))

    def _find_topics(self, rows: list[int]) -> None:
        """Of the rows of words above the students, one may give dates and one the topics."""
        merits, has_notes = {}, "sisloginid" in map(bare, self.columns.header)  # as Canvas does
        for at in (at for at in rows if self.labelled[at] or self._is_on_top(at)):
            cells, label = list(self.text[at][self.filled[at]]), self.labels[at]
            words = {cell for cell in cells if bare(cell) and not only_says(cell, "absent")}
            wordy = all(is_wordy(w) and not is_spoken(w) and w[-1] not in ":}" for w in words)
            wordy &= ":" not in label  # as in a title
            over_names = any(self.columns.header[column] for column in self.name)
            unnamed = not label or named([label], "name") or (at < self.top and not over_names)
            may_date = says(label, "date") or not label or at + 2 == self.top
            if may_date and cells and all(map(is_a_date, cells)):
                self.roles[at] = RowPlan(at + 1, "dates", label, "named", "Its cells are dates")
            elif not words or len(cells) > self.word[at].sum():
                continue
            elif only_says(label, "topics") and words.isdisjoint(self._theirs(at)):
                merits[at] = (2, False, -at)
            elif wordy and not (has_notes or self.labelled[at] or self.answered[at]):
                sure = int(bool(unnamed and self.text[at, 0] and (self.name or at < self.top)))
                if sure or len(words) > 1:
                    merits[at] = (sure, 1 < len(words) < len(self.totals), -abs(at + 1 - self.top))
        for at in sorted(merits, key=merits.__getitem__)[-1:]:
            role: RowRole | None = "topics" if merits[at][0] else None
            basis: Basis = "named" if self.labelled[at] else "guessed"
            self.roles[at] = RowPlan(at + 1, role, self.labels[at], basis, "It holds words")
            self.choices[at] = ("topics", "left_out", "student")

    def _as_key(self, at: int) -> Finding:
        above = at < self.top and self.responses and not self.labels[at] and self.filled[at].all()
        if not (above or (self.labelled[at] and says(self.labels[at], "key"))):
            return None
        given = set(map(as_response, self._theirs(at)))
        cells = self.text[at][self.filled[at]]
        if 2 * sum(as_response(cell) in given for cell in cells) <= len(self.totals):
            return None
        ticks = not any(cell.isascii() for cell in cells)
        if at < self.top or not (ticks or all(marks.number(cell) % 1 == 0 for cell in cells)):
            return "key", "named", "It holds the students' responses"
        if ticks or not self._is_at_an_end(at) or not np.isnan(self.totals).all():
            return None
        return self._open(at, "It may be the key, or a student", "key", "student")

    def _as_full_marks(self, at: int) -> Finding:
        """A row that says so, or one on top with no student's name that no mark exceeds."""
        label, cells = self.labels[at], self.text[at][self.filled[at]]
        called = self.labelled[at] and says(label, "full_marks") and self._is_at_an_end(at)
        taken = any(row.role == "full_marks" for row in self.roles.values())
        if taken or not (len(cells) and (called or self._is_on_top(at))):
            return None
        own, others = np.array([*map(total_in, self.text[at])]), self.points[self._others(at)]
        passed = (others > own).sum() / max(np.isfinite(others).sum(), 1)
        worded = all(cell[0] in "/([" or only_says(cell, "marks", "full_marks") for cell in cells)
        if worded or (called and self._stands_out(at)):
            fits = passed <= 0.25 and 2 * (own > 0).sum() > len(cells)  # as marks may be slips
        else:
            fits = not passed and np.isnan(self.totals).all() and (own > 0).sum() == len(cells)
            fits &= 2 * (self.points[at] > 0).sum() > len(own)
        if not fits:
            return None
        why = "It may give full marks, or be a student with every answer right"
        of_one = not (own > 1).any()
        is_a_name = label and at >= self.top and not self._stands_out(at)
        if is_a_name and self.odd[at] and not called:  # then someone should have reached them
            fits = (others == own).any(axis=0).mean() > 0.5
        elif is_a_name and not (called or only_says(label, "marks", "total")):
            # If it is a student, their full marks would have to be asked anyway.
            unsure = len(others) > 5 and (says(label, "marks") or (not of_one and (own > 0).all()))
            return self._open(at, why, "full_marks", "student") if unsure else None
        elif is_a_name and of_one and not self.odd[at]:  # Max or Mark is more likely a child
            return self._open(at, why, "full_marks", "student") if len(label) > 4 else None
        elif not (label or self.name or at < self.top):  # no row has a name, so this is as any
            return None
        self.totals = np.where(fits & (own > 0), own, self.totals)
        return ("full_marks", "named", "No mark is above it") if fits else None

    def _as_repeat(self, at: int) -> Finding:
        """A copy of the header or of a row beside it, as above each group of students."""
        name, header = self.names[at], [self.top - 1] * bool(self.top)
        for row in (row for row in (*header, *self.roles) if row < at >= self.top):
            if name and bare(name) == bare(self.names[row]):
                same = (self.text[at] == self.text[row]).all()
                heads = row in header and not self._is_on_top(at)
                require(
                    not (heads and (self._has_other_labels(at) if same else self.word[at].any())),
                    f"{self.file}, row {self.numbers[at]}: this is a second header, with other "
                    "questions than the first. Give each quiz a sheet or a file of its own.",
                )
                if same:
                    return "left_out", "proved", "It repeats a row above"
        return None

    def _has_other_labels(self, at: int) -> bool:
        """Whether a copy of the header has other topics, full marks or keys beside it."""
        for row, plan in self.roles.items():
            other = min(row + at + 1 - self.top, len(self.names) - 1)
            if plan.role in ("topics", "full_marks", "key") and self.filled[other].any():
                alike = self.word[row].any() == self.word[other].any() and other not in self.plain
                alike &= self.labels[row] == self.labels[other]
                if alike and (self.text[row] != self.text[other]).any():
                    return True
        return False

    def _unlike_marks(self, at: int) -> float:
        """The share of a row's cells that the other students' marks make unlikely."""
        rows, own = self._others(at), self.points[at]
        theirs = self.points[rows]
        known = theirs[~np.isnan(theirs)]
        if not known.size:
            return float(np.isfinite(own).mean() * (self.responses and bool(rows)))
        of_one = np.median(known) <= 1 and (known > 1).mean() < 0.2
        bound = np.where(self.totals > 0, self.totals, 1 if of_one else np.nanmax(known))
        unlike = (own > bound) & ~np.isin(own, CODES) & ((theirs > bound).mean(axis=0) < 0.2)
        unlike &= ~np.isin(self.own_total[at], self.own_total[rows])  # 2/2 is like 1/2
        unlike |= (own % 0.25 > 0) & ((known % 0.25 > 0).mean() < 0.4)
        unlike |= (own % 1 > 0) & ~(known % 1 > 0).any()
        unlike |= (self.own_total[at] == 100) & ~(self.own_total[rows] == 100).any()
        if not any(map(str.isalpha, self.text[rows][np.isfinite(theirs)])):
            unlike |= np.array([*map(str.isalpha, self.text[at])]) & np.isfinite(own)  # as Y and N
        return float(unlike.sum() / self.filled[at].sum())

    def _as_statistic(self, at: int) -> Finding:
        label, row = self.labels[at], self.points[at]
        called = says(label, *_STATISTICS) and (self.labelled[at] or not is_a_full_name(label))
        called = called or label[1:].endswith("?") or bool(self.name and not label)
        common = self.common[at] and at in self.plain[1:-1]  # amid the students, and like them
        if at < self.top or (common and not called) or np.isnan(row).all():
            return None
        unlike, stands_out = self._unlike_marks(at), self._stands_out(at)
        students = [each for each in self.named.tolist() if each != at and each not in self.roles]
        above = [each for each in students if each < at]
        last = max((each for each in self.roles if above and each < above[-1]), default=-1)
        # A word that could be a child's name needs to be set apart, at the very bottom.
        apart = len(label) > 4 or at - 1 in self.roles or not self.filled[at - 1].any()
        apart = stands_out or (apart and self._is_at_an_end(at))
        odd = stands_out or self.odd[at] or (unlike > 0.6 and len(students) > 2)
        groups = [each for each in students if each < at or not self.labelled[each]], above
        # Among the students, or beside very few, one odd cell is too little to go on.
        suspect = called or unlike > (0 if self._is_at_an_end(at) and students[3:] else 0.5)
        for rows in (*groups, [each for each in above if each > last]) if suspect else ():
            for which in statistics_of(row, self.points[rows], self.totals, stands_out):
                if which in _LIKE_MARKS and not (apart and says(label, which)):
                    odd = odd or (called and " " in label)
                elif unlike or stands_out or (2 * len(above) > len(students) and which != "spread"):
                    self.totalled = at if rows != groups[0] else len(self.numbers)
                    return "left_out", "proved", f"It is the {which} of the students' marks"
        if unlike >= 0.5 and called:
            return "left_out", "named", "It has no student's name, and its cells are not marks"
        if odd and self._is_at_an_end(at):
            why = "It is unlike the students' rows"
            return self._open(at, why, "left_out", "student", likely=stands_out)
        return None

    def _highest_and_lowest(self) -> list[int]:
        """The last two rows, if they hold each question's best and worst marks, in any language."""
        rows = [at for at in self.named.tolist() if at not in self.roles]
        last, above = self.points[rows[-2:]], self.points[rows[:-2]]
        if len(above) < 3 or not (last > 1).any():  # among ticks, two children may well be so
            return []
        ends = np.array([np.fmax.reduce(above), np.fmin.reduce(above)])
        return rows[-2:] if (last == ends).all() or (last == ends[::-1]).all() else []

    def _as_other(self, at: int) -> Finding:
        """A title, a second header, a note, a row with no name, or one that is below the totals."""
        name, half = self.names[at], len(self.totals) / 2
        if at < self.top:
            marked = name and np.isfinite(self.points[at]).sum() > max(half, 1)
            why = "It holds marks, but is above the header"
            return self._open(at, why, "student", "left_out") if marked else None
        gap = not self.used[self.plain.min(initial=at) : at].all()
        cells = {*self.text[at]} - {""}
        is_a_legend = gap and self.filled[at].sum() <= half and self._theirs(at).isdisjoint(cells)
        if not self.answered[at] or is_a_legend:
            is_a_note = self.answered[at] or self._is_no_absent_child(at, gap)
            return ("left_out", "guessed", "It is a label or a note") if is_a_note else None
        if self.name and not name:
            return self._open(at, "It has marks but no name", "left_out", "student")
        if at > self.totalled and 3 * (self.plain > self.totalled).sum() <= len(self.plain):
            return self._open(at, BELOW_THE_TOTALS, "left_out", "student")
        return self._as_absent(at) if self.name and not self.earned[at] else None

    def _is_no_absent_child(self, at: int, after_a_gap: bool) -> bool:
        """Whether a row with no marks is a heading, a note or a row about the questions."""
        name, over_names = self.names[at], "".join(self.columns.header[i] for i in self.name)
        if not name or self._stands_out(at) or only_says(name, "key", "topics"):
            return True
        if named([name], "name") or (over_names and bare(over_names) in bare(name)):
            return True
        if not self.filled[at].any():
            others = (self.names[row] for row in self.plain)
            odd = " " in name and is_no_name(name) and not any(map(is_no_name, others))
            return bool(odd or self.odd[at] or (after_a_gap and not (self.named > at).any()))
        words = {cell for cell in self.text[at] if cell and not only_says(cell, "absent")}
        return self._is_on_top(at) and len(words) > 1

    def _as_absent(self, at: int) -> Finding:
        """A row of zeros, beside a word that only such rows have, may be a student who was away."""
        text, scored = self.columns.sheet.text, self.earned[self.plain] > 0
        for column in (column for column in self.columns.free if is_wordy(text[at, column])):
            word, usual = text[at, column], set(text[self.plain[scored], column])
            if only_says(word, "absent"):
                return "absent", "named", "It has only zeros, and a word for an absence"
            is_a_status = len(usual) == 1 and scored.sum() > 3 and "" not in usual
            if word not in usual and (is_a_status or says(word, "absent")):
                why = f"It has only zeros, and says {quoted([word])}"
                return self._open(at, why, "absent", "student")
        return None
