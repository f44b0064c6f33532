"""Views of the response times, and of each evidence table."""

from frtkt_core.charts import times as charts
from frtkt_core.charts.ratings import moves as moves_chart
from frtkt_core.evidence import TABLES, bin_names
from frtkt_core.models.fitting.registry import ModelSpec
from frtkt_core.study import summaries
from frtkt_core.study.ratings import moves
from frtkt_core.ui import controls, show
from frtkt_core.ui.visit import Visit

MOST_GROUPS, MOST_PROBLEMS = 25, 2000
_POOLS = {
    "problem": "This problem's cuts",
    "skill": "It has too few timed answers, so its skill's cuts apply",
    "all": "The cuts over all answers",
}


def distribution(visit: Visit) -> None:
    """The Times tab: how the times spread, on one problem or on all, and where the cuts fall."""
    settings = visit.settings
    whole = visit.study.split(settings).whole
    problems = visit.result(
        "problems", whole, lambda _: summaries.commonest_problems(whole), "Counting"
    )
    if len(problems) > MOST_PROBLEMS:
        text = controls.search(
            f"Search all {len(problems):,} problems", "problem search", width=420
        ).lower()
        found = [name for name in problems if text in name.lower()]
        problems = found[:MOST_PROBLEMS]
        if len(found) > MOST_PROBLEMS:
            show.quiet(f"The list has the {MOST_PROBLEMS:,} most answered of {len(found):,}.")
    problem = controls.choice(
        "Problem",
        problems,
        "problem",
        index=None,
        placeholder="All problems",
        width=420,
        help="The most answered come first.",
    )
    spread = visit.result(
        "spread",
        (settings, problem),
        lambda _: summaries.time_spread(whole, settings, problem),
        "Counting",
    )
    show.title("Times on all problems" if problem is None else f"Times on “{problem}”")
    bins = bin_names(settings.cuts, settings.scale)
    show.chart(charts.distribution(spread, bins), "distribution")
    seconds = ", ".join(f"{at:,.1f} s" for at in spread.cut_seconds)
    overlap = " Each problem has its own, so the colours overlap." if problem is None else ""
    show.quiet(f"{_POOLS[spread.pool]}: {seconds}.{overlap}")


def other_models(visit: Visit) -> None:
    """The Time in other models tab: what a time does to the ratings, and any other table."""
    settings = visit.settings
    whole = visit.study.split(settings).whole
    show.title("What a fast wrong answer does to the ratings")
    show.text(
        "The ratings follow each student as a chess rating follows a player. Each bar is how far "
        "one answer moves an even chance on the skill's next problem. Every bin is tried on the "
        "same answers, so the bars differ only by what the model makes of the time."
    )
    table = visit.result(
        "moves", settings, lambda _: moves(whole, settings, "ratings_time"), "Fitting the ratings"
    )
    show.chart(moves_chart(table), "moves")
    show.title("Other tables")
    labels = {name: each.label for name, each in TABLES.items()}
    name = controls.choice("Table", [*labels], "table", index=3, format_func=labels.get, width=420)
    if why := ModelSpec(table=name).obstacle(whole.log, len(whole.trainers)):
        show.text(why, kind="notice")
        show.columns_link()
        return
    cells = visit.result(
        "table",
        (settings, name),
        lambda _: summaries.table_cells(whole, settings, name),
        "Counting",
    )
    groups = cells.groupby("group")["answers"].sum().sort_values(ascending=False).index.tolist()
    if len(groups) > MOST_GROUPS:
        chosen = controls.filter_by("Skills", groups, [], f"The {MOST_GROUPS} most practised")
        cells = cells[cells["group"].isin(chosen or groups[:MOST_GROUPS])]
    show.quiet(f"{TABLES[name].about} To test it, add it under More models on the Compare page.")
    show.chart(charts.grouped_table(cells), "other_table")
