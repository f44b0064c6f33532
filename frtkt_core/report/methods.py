"""A paragraph on what was done, for a researcher to adapt."""

from frtkt_core import __version__
from frtkt_core.bkt.answer_kernels import TOWARD_SKILL
from frtkt_core.errors import counted
from frtkt_core.evidence import cuts_text
from frtkt_core.evidence.ranks import SMALLEST_POOL
from frtkt_core.models.bases import BASES
from frtkt_core.stats.resampling import RESAMPLES
from frtkt_core.study import Comparison


def methods_paragraph(comparison: Comparison) -> str:
    split, settings, bkt = comparison.split, comparison.settings, comparison.settings.bkt
    log, timed = split.log, comparison.verdict is not None
    ranked = "percentile rank" if settings.scale == "percentile" else "normal rank of log time"
    others = [base.about for name, base in BASES.items() if name in comparison.models][2:]
    by_folds, bounded = not split.has_test_log, min(bkt.max_guess, bkt.max_slip) < 1
    sentences = {
        f"We analysed {len(log):,} {'simulated ' * log.simulated}first responses by "
        f"{counted(len(log.students), 'student')} on {counted(len(log.skills), 'skill')} with "
        f"frtkt {__version__}, following Wang and Heffernan (2012).": True,
        " ".join(split.notes): True,
        f"Bayesian Knowledge Tracing (KT), {'with' if bkt.forgets else 'without'} forgetting, was "
        "fitted to each skill by expectation maximisation.": True,
        f"Guess was at most {bkt.max_guess:g} and slip at most {bkt.max_slip:g}.": bounded,
        f"Each parameter was shrunk toward a fit to all skills by {bkt.shrinkage:g} "
        "pseudo-answers.": bkt.shrinkage,
        **{
            f"{parameter.capitalize()} differed by {column}, shrunk toward the skill's by "
            f"{TOWARD_SKILL:g} pseudo-answers.": True
            for parameter, column in bkt.columns.items()
        },
        f"We held {', '.join(map(str, bkt.fixed))}.": bkt.fixed,
        f"The fit started from {', '.join(map(str, bkt.start))}.": bkt.start,
        f"The best of {bkt.extra_starts + 1} starts was kept.": bkt.extra_starts,
        f"Each first response time (FRT) was given its {ranked} among the training answers to the "
        f"same problem (with fewer than {SMALLEST_POOL}, the same skill, and then all answers), "
        f"and binned at {cuts_text(settings.cuts)}. The FRT model predicts the share of right "
        "answers that follow each bin, taking the student's previous answer on "
        f"{'any' if settings.previous == 'any' else 'the same'} skill. The combined model is a "
        "least-squares regression on the FRT and KT predictions, clipped to [0, 1].": timed,
        "These cuts are not the paper's, and the result is exploratory.": comparison.exploratory,
        f"Further models: {' '.join(others)}": bool(others),
        "Models were tested on a separate log of other students.": not by_folds,
        f"Models were tested by {len(split.folds)}-fold cross-validation over students (seed "
        f"{settings.seed}), with everything fitted inside each training fold.": by_folds,
        "Two models were compared by a two-tailed paired t-test on each student's RMSE, with 95% "
        f"intervals from {RESAMPLES:,} resamples of students.": True,
        "Since the regression also recalibrates KT, the effect of time was judged against KT "
        "recalibrated by the same regression without FRT.": timed,
        "Further tests were Holm-adjusted.": True,
    }
    return " ".join(text for text, applies in sentences.items() if applies and text)
