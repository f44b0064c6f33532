"""An empty mark book for a teacher to fill in."""

import pandas as pd


def blank_mark_book(questions: int = 10) -> pd.DataFrame:
    """A header, a row for the topics and one for the full marks."""
    rows = [["Topic", *[None] * questions], ["Out of", *["1"] * questions]]
    header = ["Name", *(f"Q{n}" for n in range(1, questions + 1))]
    return pd.DataFrame(rows, columns=header, dtype="str")
