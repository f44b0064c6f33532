import numpy as np

from frtkt_core.quizzes.sheets import MarkSheet, SheetIndex

MARKS = ["", "0", "1", "2"]


def sheet(number, codes):
    names, questions = (
        [f"{what} {n}" for n in range(size)] for what, size in zip("CQ", codes.shape, strict=True)
    )
    file = f"quiz{number}.csv"
    return MarkSheet(file, None, file, names, questions, codes, MARKS, frozenset(), False, False)


def marks_of(book):
    return {(*place, code) for place, code in np.ndenumerate(book.codes) if code}


def test_the_index_finds_every_sheet_with_most_of_the_same_marks_and_few_others():
    random, index, books = np.random.default_rng(0), SheetIndex(), []
    whole, copies = random.integers(4, size=(30, 12)), 0
    for number in range(60):
        codes = whole[: random.integers(10, 31), : random.integers(6, 13)]
        changed = random.random(codes.shape) < random.choice([0, 0.1, 0.2, 1])
        codes = np.where(changed, random.integers(4, size=codes.shape), codes)
        new = sheet(number, codes * (number % 20 > 0))  # some have no marks at all
        found, own = index.add(new, 0.8), marks_of(new)
        for old, theirs in ((old, marks_of(old)) for old in books):
            if own and theirs:
                share = len(own & theirs) / min(len(own), len(theirs))
                assert share > 0.75 if old in found else share < 0.8
                copies += old in found
        books.append(new)
    assert copies > 100
