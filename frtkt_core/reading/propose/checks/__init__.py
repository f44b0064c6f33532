"""The checks that a draft log must pass, or else the user is asked.

A check is a function from a `Draft` to the questions that it raises. A table that cannot be read
at all without an answer raises its `Question` where it is met. Either way, reading goes on with
the likely answer, so that all of a file's questions come together.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from frtkt_core.errors import Doubt, InputError, Question, counted
from frtkt_core.reading.apply import Draft
from frtkt_core.reading.options import ReadOptions
from frtkt_core.reading.propose.checks import columns, rows, sense, times

DOUBTS: tuple[Callable[[Draft], Iterator[Doubt]], ...] = (
    columns.one_file_lacks_a_role,
    columns.an_unused_column_fits,
    times.times_are_too_long,
    times.times_are_too_short,
    times.dates_read_two_ways,
    rows.attempts_count_up_with_no_problem,
    rows.repeats_follow_errors,
    rows.right_stays_right,
    rows.an_id_spans_problems,
    rows.ids_differ_in_case,
    rows.names_differ_in_accents,
    rows.most_are_lost,
    sense.the_result_has_a_second_role,
    sense.nothing_is_right,
    sense.everything_is_right,
    sense.right_answers_took_several_attempts,
    sense.one_answer_a_student,
    sense.skills_are_0_and_1,
)
MOST_ASKED = 12


def settled(
    read: Callable[[ReadOptions], list[Draft]], options: ReadOptions, alone: bool
) -> list[Draft]:
    """The drafts that `read` gives, if nothing about them is in doubt. Otherwise a `Question`.

    A file is `alone` if no other was given.
    """
    asked: dict[tuple[str, str | None, str | None], Doubt] = {}
    while True:
        try:
            drafts = read(options)
            found = [doubt for draft in drafts for each in DOUBTS for doubt in each(draft)]
            found += times.units_disagree(drafts)
            if not found and not asked:
                return drafts
            del drafts
            blocked = False
        except Question as question:
            found, blocked = list(question.doubts), True
        except InputError:
            if not asked:
                raise
            break  # it may follow from a wrong guess
        keyed = {
            (d.topic, d.file, d.likely or d.guess): d
            for d in reversed(_scoped(found, options, alone))
        }
        new = {key: doubt for key, doubt in reversed(keyed.items()) if key not in asked}
        asked |= new
        guesses = [d.choices[label] for d in new.values() if (label := d.likely or d.guess)]
        if not any(blocked or "columns" in guess for guess in guesses):
            break
        options = options.answered(*guesses)
    raise Question(*list(asked.values())[:MOST_ASKED])


def _scoped(doubts: list[Doubt], options: ReadOptions, alone: bool) -> list[Doubt]:
    """Files with one likely answer are asked once. Any other answer is for its own file only."""
    scoped = []
    for doubt in doubts:
        if doubt.file is None:
            scoped.append(doubt)
            continue
        alike = [each for each in doubts if each.topic == doubt.topic]
        shared = len(alike) > 1 and len({each.likely or each.guess for each in alike}) == 1
        if getattr(options, doubt.topic) is not None or not (alone or shared):
            choices = {label: {"files": {doubt.file: own}} for label, own in doubt.choices.items()}
            scoped.append(replace(doubt, choices=choices))
        elif doubt is alike[0]:
            more = f" The same goes for {counted(len(alike) - 1, 'more file')}." if shared else ""
            scoped.append(replace(doubt, text=doubt.text + more, file=None))
    return scoped
