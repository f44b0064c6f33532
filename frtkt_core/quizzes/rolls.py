"""Following each child and topic from quiz to quiz, and asking where one may be spelt two ways."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from frtkt_core.errors import Choice, Doubt, counted, quoted
from frtkt_core.log import Log
from frtkt_core.log.names import loosely
from frtkt_core.log.quiz import Child, Quiz
from frtkt_core.quizzes.likeness import are_alike, words_in

MOST_ASKED_SINGLY = 5
MOST_COMPARED = 100_000
"""Past this many pairs in a class, names are alike only if their words are the same."""
Files = dict[str, set[str]]
"""By a name, the files that have it."""


def with_students(
    quizzes: Iterable[Quiz], students: pd.Series, same: Mapping[str, str]
) -> tuple[Quiz, ...]:
    """The quizzes, with each child matched to one of the log's `students`, if they have any mark.

    `same` has the spellings that the user said are one child.
    """
    if not (quizzes := tuple(quizzes)):
        return ()
    exact = {loosely(name): name for name in students.unique().tolist()}
    # Namesakes have a class or an id after them, in brackets.
    known = {key.rpartition(" (")[0]: name for key, name in exact.items()} | exact

    def matched(child: Child) -> Child:
        name = same.get(child.name, child.name)
        in_class = exact.get(loosely(f"{name} ({child.group})")) if child.group else None
        return child._replace(name=name, student=in_class or known.get(loosely(name), ""))

    return tuple(replace(quiz, roll=tuple(map(matched, quiz.roll))) for quiz in quizzes)


def respellings(log: Log, new: Collection[str], settled: set[str]) -> Iterator[Doubt]:
    """Ask about each name or topic that is like an earlier one, and never in a file with it.

    The user has said that those in `new` are new, and nothing is asked of the `settled` files. In
    a tutor's log, ids are alike only if their words are the same, as Zoe and Zoë.
    """
    quizzes, file = log.audit.quizzes, log.sources["source_file"]
    classes: dict[str, Files] = defaultdict(lambda: defaultdict(set))
    topics: Files = defaultdict(set)
    if quizzes:
        spelling: dict[str, str] = {}
        for own, child in ((quiz.file, child) for quiz in quizzes for child in quiz.roll):
            name = spelling.setdefault(loosely(child.name), child.name)
            classes[loosely(child.group)][name].add(own)
        stems = {quiz.stem for quiz in quizzes}
        for own, skill in log.answers.groupby([file, "skill"], observed=True).size().index:
            topics[skill] |= {own} if skill not in stems else set()
    elif not "".join(log.students.tolist()).isascii():
        for own, name in log.answers.groupby([file, "student"], observed=True).size().index:
            classes[""][name].add(own)
    for names, people in (*((own, True) for own in classes.values()), (topics, False)):
        found = _pairs({name: own for name, own in names.items() if own}, people, bool(quizzes))
        pairs = [(a, b) for a, b in found if b not in new and (names[a] | names[b]) - settled]
        yield from _doubts(pairs, names, people)


def _pairs(names: Files, people: bool, loose: bool) -> Iterator[tuple[str, str]]:
    """Each name that is like an earlier one, after that one."""
    words = {name: words_in(name) for name in names}
    every = {file for files in names.values() for file in files}
    partial = [name for name in names if names[name] != every]
    loose &= len(partial) ** 2 <= 2 * MOST_COMPARED
    earlier: dict[object, list[str]] = defaultdict(list)
    for name in partial:
        rivals = earlier[None if loose else words[name]]
        apart = [own for own in rivals if names[own].isdisjoint(names[name])]
        same = [own for own in apart if words[own] == words[name]]
        alike = same or [own for own in apart if are_alike(words[own], words[name], people)]
        yield from ((own, name) for own in alike)
        rivals += [] if same else [name]


def _doubts(pairs: list[tuple[str, str]], names: Files, people: bool) -> Iterator[Doubt]:
    """One question for all that differ only in accents or order, and one for each of the rest."""
    same = [(a, b) for a, b in pairs if words_in(a) == words_in(b)]
    rest = [pair for pair in pairs if pair not in same]
    no_name_twice = len({name for pair in rest for name in pair}) == 2 * len(rest)
    together = len(rest) > MOST_ASKED_SINGLY and no_name_twice
    field = "same_students" if people else "same_topics"
    one, two = ("One child", "Two children") if people else ("One topic", "Two topics")
    for group in filter(None, [same, *([rest] if together else [[pair] for pair in rest])]):
        old, later = group[0]
        choices: dict[str, Choice] = {
            f"{one}: {old}": {field: {b: a for a, b in group}},
            f"{one}: {later}": {field: dict(group)},
            two: {"new": tuple(b for _, b in group)},
        }
        text = f"{min(names[later])} has {quoted([later])}, "
        text += f"and {min(names[old])} has {quoted([old])}."
        if more := group[1:]:
            shown = ", ".join(f"{quoted([b])} and {quoted([a])}" for a, b in more[:40])
            text += f" The same goes for {counted(len(more), 'more pair')}: {shown}."
        guess = f"{one}: {later if old.isascii() and not later.isascii() else old}"
        likely = guess if group is same else None
        yield Doubt(f"name {later}", f"{text} {one}, or two?", choices, likely, guess=guess)
