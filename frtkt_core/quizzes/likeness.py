"""Whether two names could be spellings of one child or one topic."""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import filterfalse, permutations

MOST_WORDS = 5


def words_in(name: str) -> tuple[str, ...]:
    """A name's words and numbers, sorted, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("&", " and "))
    plain = "".join(filterfalse(unicodedata.combining, letters))
    return tuple(sorted(re.findall(r"\d+|[^\W\d_]+", re.sub("['’]", "", plain))))


def are_alike(one: tuple[str, ...], other: tuple[str, ...], people: bool) -> bool:
    """Whether the words of two names pair off, but for slips and short forms.

    Of `people`, one name may have fewer words, as Ada beside Ada Alder. Numbers must be the same.
    """
    if sorted(filter(str.isdigit, one)) != sorted(filter(str.isdigit, other)):
        return False
    short, long = sorted((one, other), key=len)
    if len(long) > MOST_WORDS:
        return len(short) == len(long) and sum(word not in long for word in short) < 2
    if len(short) < len(long) and "".join(short) in map("".join, permutations(long)):
        return True  # as Place value and Placevalue
    if not short or not (people or len(short) == len(long)):
        return False
    return any(
        all(_one_word(a, b, people) for a, b in zip(short, own, strict=True))
        for own in permutations(long, len(short))
    )


def _one_word(a: str, b: str, people: bool) -> bool:
    short, long = sorted((a, b), key=len)
    if long.startswith(short) or (people and len(short) > 3 and a[:2] == b[:2]):
        return True  # as Sam and Samuel, or Ollie and Oliver
    slips = 1 + (len(long) > 6)
    if len(long) < 3 or len(set(long) - set(short)) > slips:
        return False
    blocks = SequenceMatcher(None, a, b).get_matching_blocks()
    return len(long) - sum(block.size for block in blocks) <= slips
