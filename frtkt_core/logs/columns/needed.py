"""A table that lacks what a log needs is asked for it, or is told what it looks like."""

from frtkt_core.errors import Doubt, InputError, Misplaced, Question, quoted, require
from frtkt_core.logs.columns import fits
from frtkt_core.logs.columns.mapping import Mapping, column_doubt, roles_named
from frtkt_core.logs.columns.roles import REQUIRED, ROLES
from frtkt_core.logs.formats.stack import Stack
from frtkt_core.logs.options import ReadOptions

NEEDS = "A log has a row an answer, with its student, skill and result"


def require_roles(stack: Stack, mapping: Mapping, options: ReadOptions) -> None:
    missing = [role for role in ("correct", "student", "skill") if role not in mapping.columns]
    if not missing:
        return
    _refuse_other_shapes(stack, mapping, options)
    named = [index for index, name in enumerate(stack.header) if name]
    free = [index for index in named if index not in mapping.used]
    guesses = {}
    for role in missing:
        guesses[role] = guess = fits.likeliest(role, stack, free)
        free = [index for index in free if index != guess]
    if guesses.get("skill", 0) is None:
        guesses["skill"] = next(iter(mapping.columns.get("problem", ())), None)
    taken = {index for role in REQUIRED for index in mapping.columns.get(role, ())}
    offered = [index for index in named if index not in taken]
    require(
        len(offered) >= len(missing),
        f"{stack.name} has no {' or '.join(missing)} column: it has only "
        f"{quoted(stack.header, 12)}. {NEEDS}. Add what is missing.",
    )
    raise Question(
        *(_which(r, stack, offered, guesses[r], options) for r in REQUIRED if r in missing)
    )


def _which(
    role: str, stack: Stack, offered: list[int], guess: int | None, options: ReadOptions
) -> Doubt:
    given = f" named {quoted(options.names(role))}" if options.names(role) else ""
    samples = {
        stack.header[i]: stack.examples(i) for i in sorted(offered, key=lambda i: i != guess)
    }
    text = f"{stack.name} has no {role} column{given}. Which says {ROLES[role].meaning.lower()}?"
    doubt = column_doubt(role, text, samples, options.names(role))
    return doubt if guess is not None else Doubt(role, text, doubt.choices, None, samples)


def _refuse_other_shapes(stack: Stack, mapping: Mapping, options: ReadOptions) -> None:
    filled = [index for index, name in enumerate(stack.header) if name or stack.examples(index)]
    rows = [stack.header, *stack.sample]
    sentences = sum(len(row) < 4 and len(" ".join(row).split()) > 9 for row in rows)
    require(
        mapping.columns or (len(filled) > 1 and 2 * sentences <= len(rows)),
        f"{stack.name} looks like a document or a list, not a table. {NEEDS}.",
    )
    if (
        roles_named(stack.header, options) < 2
        and len(filled) > 2
        and {"0", "1"} & set(stack.header[1:])
    ):
        raise InputError(
            f"{stack.name} has no header: its first row looks like data. "
            "Add a row above it that names the columns, such as student, skill and correct."
        )
    if not {"correct", "skill", "problem"} & set(mapping.columns) and _a_row_a_student(
        stack, mapping
    ):
        cause = f"{stack.name} has a row a student, and looks like test scores, not a log."
        raise Misplaced(cause, "scores")


def _a_row_a_student(stack: Stack, mapping: Mapping) -> bool:
    student = next(iter(mapping.columns.get("student", ())), None)
    if student is None:
        student = fits.likeliest("student", stack, range(min(len(stack.header), 1)))
    if student is None:
        return False
    ids = stack.sampled(student)
    others = [index for index in range(len(stack.header)) if index != student]
    return len(set(ids)) > 0.6 * len(ids) and any(fits.holds_numbers(stack, i) for i in others)
