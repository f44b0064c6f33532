"""Sorting quizzes into classes, by the children that they have in common."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from frtkt_core.log.names import loosely
from frtkt_core.quizzes.likeness import are_alike, words_in
from frtkt_core.quizzes.sheets import MarkSheet

FEWEST_CHILDREN, HARDLY_ANY = 5, 0.2
MOST_COMPARED = 60
"""Between larger classes, names are in common only if their words are the same."""
Words = tuple[str, ...]


@dataclass(eq=False)
class _Class:
    name: str = ""
    children: set[Words] = field(default_factory=set)
    titles: list[str] = field(default_factory=list)


def are_strangers(one: set[Words], other: set[Words]) -> bool:
    """Whether two lists of children have hardly any in common, however they are spelt."""
    few, many = sorted((one, other), key=len)
    if len(few & many) > max(HARDLY_ANY * len(few), len(few) >= FEWEST_CHILDREN):
        return False
    alike = (any(are_alike(name, own, people=True) for own in many) for name in few)
    return len(many) > MOST_COMPARED or 2 * sum(alike) <= len(few)


def classes_of(
    sheets: Sequence[MarkSheet], titles: Sequence[str], given: Sequence[str]
) -> list[list[str]]:
    """For each quiz, the class of each of its rows. It is empty text if all are one class.

    A quiz has a title to name its class by, and the user may have `given` its class. One that
    draws on several classes, such as a joint retest, leaves each child in their own.
    """
    if not any(given) and (len(sheets) < 2 or any(own.has_classes for own in sheets)):
        return [[""] * len(own.names) for own in sheets]
    classes: list[_Class] = []
    found: dict[int, list[_Class]] = {}
    small = [len(own.children) < FEWEST_CHILDREN for own in sheets]
    for at in sorted(range(len(sheets)), key=lambda at: (not given[at], small[at])):
        children = sheets[at].children
        if given[at]:
            found[at] = [each for each in classes if loosely(each.name) == loosely(given[at])]
        else:
            near = [each for each in classes if not are_strangers(children, each.children)]
            found[at] = sorted(near, key=lambda each: -len(children & each.children))
        if not found[at] and (given[at] or not small[at]):
            classes.append(_Class(given[at]))
            found[at] = classes[-1:]
        if len(found[at]) == 1:
            found[at][0].children |= children
            found[at][0].titles.append(titles[at])
    if len(classes) < 2 and not any(given):
        return [[""] * len(own.names) for own in sheets]
    _name(classes)
    rows, own = [], classes[:1]
    for at, sheet in enumerate(sheets):
        own = found[at] or own  # a few new children go with the quiz before
        having = ([each for each in own if words_in(name) in each.children] for name in sheet.names)
        rows.append([(theirs or own)[0].name for theirs in having])
    return rows


def _name(classes: list[_Class]) -> None:
    """Name each class by the commonest words of its titles that no other class's have."""
    words = {each: [re.findall(r"[^\s/_-]+", own) for own in each.titles] for each in classes}
    counts = {each: Counter(word for own in words[each] for word in set(own)) for each in classes}
    for each in (each for each in classes if not each.name):
        others = {word for other in classes if other is not each for word in counts[other]}
        first, kept = words[each][0], list[str]()
        most = max((counts[each][word] for word in first if word not in others), default=0)
        for at, word in enumerate(first):
            if word not in others and counts[each][word] == most:
                bare = len(word) < 2 or not re.search(r"[^\W\d]", word)  # as the 1 of Set 1
                kept += first[at - 1 : at + 1] if bare and at and not kept else [word]
        taken = " ".join(kept) in (other.name for other in classes)
        each.name = " ".join(kept) if kept and not taken else each.titles[0]
