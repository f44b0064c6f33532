"""Verdicts in words."""

from frtkt_core.stats.significance import ALPHA, gain_text, p_text
from frtkt_core.study.paired import PairedTest
from frtkt_core.study.signal import Signal
from frtkt_core.study.verdict import Verdict

EXPLORATORY = (
    "Exploratory: settings picked after seeing results make p too hopeful. For cuts, report the "
    "figure under Best cuts."
)
EXPLORATORY_SEARCH = (
    "Exploratory: the search allows for its own choice of cuts, but the other settings or the "
    "answers have changed since the first result."
)
PAPER_TITLE = "The four models of Wang and Heffernan (2012)"
TIME_ADDS_TITLE = "What time adds to KT, and to two models that know more"
UNTIMED_TITLE = "Four models that need no times"
RECALIBRATION = (
    "Combined adds time to KT, and also rescales KT's predictions. Rescaling alone can win the "
    "paper's test, so time is judged against KT rescaled (recalibrated) in the same way."
)


def headline(verdict: Verdict, on_record: PairedTest) -> str:
    """The verdict on time, in a sentence.

    `on_record` is what time adds to KT with the student's record.
    """
    if verdict.name == "helps":
        if 2 * on_record.gain < verdict.test.gain:
            return "Response time helps, but a student's earlier results give most of that gain."
        return "Response time helps to predict the next answer."
    if verdict.name == "may_echo":
        return "Response time seems to help, but may only echo earlier results."
    if verdict.name == "worse":
        return "Response time does not help: adding it makes the predictions worse."
    if verdict.signal and verdict.signal.found:
        return "Response time says something, but gives no clear gain in the predictions."
    return "Response time gives no clear gain in the predictions."


def detail(verdict: Verdict, on_record: PairedTest, kt: PairedTest) -> str:
    """The gains behind the headline, with a scale: what `kt` gains over the mean."""
    gain, scale = verdict.test.gain, ""
    if gain > 0 and kt.interval[0] > 0:
        scale = f", which is {gain / kt.gain:.0%} of what KT gains over a blind guess"
    said = (
        f"Time {_change(verdict.test)} the typical error (RMSE) of knowledge tracing (KT) by "
        f"{gain_text(abs(gain))}{scale.replace(' 0%', ' under 1%')}. Once KT also has the "
        f"student's record on every skill, time {_change(on_record)} it by "
        f"{gain_text(abs(on_record.gain))}."
    )
    return f"{said} {_why_unclear(verdict)}".strip()


def untimed_headline(kt: Verdict) -> str:
    """The headline for a log with no times, from KT's verdict against the mean."""
    does = {"helps": "beats", "worse": "loses to"}.get(kt.name, "does not clearly beat")
    return f"This log has no times. From results alone, knowledge tracing {does} a blind guess."


def untimed_detail(kt: Verdict) -> str:
    """KT's RMSE beside the mean's, in a sentence."""
    return (
        f"Knowledge tracing (KT) has a typical error (RMSE) of {kt.test.first.rmse:.4f}, against "
        f"{kt.test.second.rmse:.4f} for giving everyone the same chance."
    )


def paper_line(test: PairedTest) -> str:
    """The result of the paper's test, of `combined` against `kt`, in a sentence."""
    finding = "Combined and KT do not clearly differ"
    if test.p < ALPHA:
        finding = "Combined beats KT" if test.t < 0 else "KT beats Combined"
    return f"The paper's paired test: {finding} (t = {test.t:z.2f}, {p_text(test.p)})."


def signal_line(signal: Signal) -> str:
    """The result of the signal test, in a sentence."""
    does = "say something" if signal.found else "are not shown to say anything"
    return f"Times {does} about the next answer that earlier results do not ({p_text(signal.p)})."


def search(cuts: str, against_default: Verdict, default_is_as_good: bool) -> str:
    """Say whether a search that settled on these `cuts` beats the paper's cuts."""
    if against_default.helps:
        finding = f"Searching beats the paper's 5/50/95 on this log, and settles on {cuts}."
    elif default_is_as_good:
        finding = f"The paper's 5/50/95 is as good as searching, which settles on {cuts}."
    else:
        finding = (
            f"This log cannot tell whether searching, which settles on {cuts}, beats the "
            "paper's 5/50/95."
        )
    test = against_default.test
    return (
        f"{finding} On held-out answers the whole search has RMSE {test.first.rmse:.4f}, against "
        f"{test.second.rmse:.4f} for 5/50/95 ({p_text(test.gain_p)})."
    )


def after_search(verdict: Verdict) -> str:
    """The verdict on time after a search for cuts, in words."""
    test = verdict.test
    gains = {
        "helps": "time helps",
        "may_echo": "time seems to help, but may only echo earlier results",
        "no_clear_gain": "time gives no clear gain",
        "worse": "time makes the predictions worse",
    }
    return (
        f"After the search, {gains[verdict.name]}: KT's RMSE goes from {test.second.rmse:.4f} to "
        f"{test.first.rmse:.4f} (a gain of {gain_with_interval(test)}). {_why_unclear(verdict)}"
    ).strip()


def gain_with_interval(test: PairedTest) -> str:
    """The pooled gain and its 95% interval, as text."""
    low, high = map(gain_text, test.interval)
    return f"{gain_text(test.gain)}, 95% interval {low} to {high}"


def for_whom(test: PairedTest) -> str:
    """A sentence on the share of students who are predicted better."""
    return f"{test.share_improved:.0%} of students are predicted better."


def left_out(answers: int) -> str:
    """A sentence on the answers in groups too small to show, or nothing if there are none."""
    return f"Groups of under ten students are not shown: {answers:,} answers." if answers else ""


def _change(test: PairedTest) -> str:
    return "raises" if test.gain < 0 else "lowers"


def _why_unclear(verdict: Verdict) -> str:
    if verdict.name != "no_clear_gain":
        return ""
    if verdict.test.interval[0] <= 0:
        most = gain_text(verdict.test.interval[1])
        return f"The true gain may be none, and is unlikely to be above {most}."
    if not verdict.wins_test:
        return "The gain is clear over all answers, but not for the average student."
    return "The error is still no lower than plain KT's."
