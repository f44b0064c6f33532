"""A paragraph on what was done, for a researcher to adapt."""

from collections.abc import Iterator

from frtkt_core import __version__
from frtkt_core.bkt import BktSettings
from frtkt_core.bkt.answer_kernels import TOWARD_SKILL
from frtkt_core.errors import counted
from frtkt_core.evidence import cuts_text
from frtkt_core.evidence.ranks import SMALLEST_POOL
from frtkt_core.log import Log
from frtkt_core.models.fitting.bases import BASES
from frtkt_core.models.fitting.registry import ALWAYS
from frtkt_core.models.settings import Settings
from frtkt_core.stats.score_test import FLIPS
from frtkt_core.study import Comparison


def methods_paragraph(comparison: Comparison) -> str:
    """The data, models and tests of a comparison, as a paragraph for a paper's methods."""
    split, log = comparison.split, comparison.split.log
    sentences = [
        f"We analysed {len(log):,} {'simulated ' if log.simulated else ''}first responses by "
        f"{counted(len(log.students), 'student')} on {counted(len(log.skills), 'skill')} with "
        f"frtkt {__version__}, following Wang and Heffernan (2012).",
        *(_excluded(part, given) for part, given in split.given.items() if given.audit.excluded),
        *split.notes,
        *_knowledge_tracing(comparison.settings.bkt),
    ]
    if comparison.verdict:
        sentences.append(_time(comparison.settings))
    for name, base in BASES.items():
        if name in comparison.models and name not in ALWAYS:
            sentences.append(f"We also fitted “{base.label}”. {base.about}")
    return " ".join([*sentences, *_testing(comparison)])


def _excluded(part: str, log: Log) -> str:
    audit, which = log.audit, "log" if part == "log" else f"{part} log"
    reasons = [f"{why.replace('_', ' ')} {count:,}" for why, count in audit.excluded.items()]
    return (
        f"Of the {which}'s {counted(audit.rows_read, audit.noun)}, {audit.rows_read - len(log):,} "
        f"were merged or excluded ({', '.join(reasons)})."
    )


def _knowledge_tracing(bkt: BktSettings) -> Iterator[str]:
    yield (
        f"Bayesian Knowledge Tracing (KT), {'with' if bkt.forgets else 'without'} forgetting, was "
        "fitted to each skill by expectation maximisation."
    )
    if min(bkt.max_guess, bkt.max_slip) < 1:
        yield f"Guess was at most {bkt.max_guess:g} and slip at most {bkt.max_slip:g}."
    if bkt.shrinkage:
        yield (
            f"Each parameter was shrunk toward a fit to all skills by {bkt.shrinkage:g} "
            "pseudo-answers."
        )
    for parameter, column in bkt.columns.items():
        yield (
            f"{parameter.capitalize()} differed by {column}, shrunk toward the skill's by "
            f"{TOWARD_SKILL:g} pseudo-answers."
        )
    if bkt.fixed:
        yield f"We held {', '.join(map(str, bkt.fixed))}."
    if bkt.start:
        yield f"The fit started from {', '.join(map(str, bkt.start))}."
    if bkt.extra_starts:
        yield f"The best of {bkt.extra_starts + 1} starts was kept."


def _time(settings: Settings) -> str:
    ranked = "percentile rank" if settings.scale == "percentile" else "normal rank of log time"
    return (
        f"Each first response time (FRT) was given its {ranked} among the training answers to the "
        f"same problem (with fewer than {SMALLEST_POOL}, the same skill, and then all answers), "
        f"and binned at {cuts_text(settings.cuts)}. The FRT model predicts the share of right "
        "answers that follow each bin, taking the student's previous answer on "
        f"{'any' if settings.previous == 'any' else 'the same'} skill. The combined model is a "
        "least-squares regression on the FRT and KT predictions, clipped to [0, 1]."
    )


def _testing(comparison: Comparison) -> Iterator[str]:
    split, settings, tested = comparison.split, comparison.settings, comparison.log
    if split.single and (settings.forward or split.single.later is not None):
        yield (
            f"Models were tested forward in time, on the latest {len(tested):,} of those "
            f"responses, by {counted(len(tested.students), 'student')}. They were fitted to the "
            "earlier responses alone, and each student was traced across the cut."
        )
    elif split.has_test_log:
        yield (
            f"Models were tested on a test log: {len(tested):,} of those responses, by "
            f"{counted(len(tested.students), 'student')} who entered no fit."
        )
    else:
        yield (
            f"Models were tested by {len(split.folds)}-fold cross-validation over students (seed "
            f"{settings.seed}), with everything fitted inside each training fold. AUC is the mean "
            "over folds."
        )
        if settings.folds_by:
            yield f"Students with the same {settings.folds_by} were kept in one fold."
    yield (
        "Two models were compared by a two-tailed paired t-test on each student's RMSE, and by the "
        "gain in pooled RMSE, with a jackknife interval over students. Intervals on shares were "
        "clustered by student."
    )
    yield (
        "As a stronger control, results were regressed on KT, the previous result and the "
        "student's mean residual from KT so far (KT with record)."
    )
    if comparison.timed:
        yield (
            "Since the combined model also recalibrates KT, the effect of time was judged against "
            "KT recalibrated by the same regression without FRT. Time was said to help only if it "
            "also carried a signal beyond the predictors of KT with record, by a score test with "
            f"{FLIPS:,} sign flips of students."
        )
    yield "Further tests were Holm-adjusted."
    if comparison.exploratory:
        yield "The settings were not fixed beforehand, so the result is exploratory."
