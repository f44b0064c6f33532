import re

from frtkt_core import Settings, compare
from frtkt_core.charts import style
from frtkt_core.report import exports
from frtkt_core.report.methods import methods_paragraph
from frtkt_core.report.page import report_html
from tests.support import case, from_sequences, simulated


def words(html):
    return re.sub(r"<(script|style)>.*?</\1>", "", html, flags=re.DOTALL)


def test_the_report_has_the_figures_and_no_student():
    log = simulated(seed=77)
    result = compare(log, Settings(models=("kt_forget",)))
    html = report_html(result)
    for text in (
        f"{result.models['kt_forget'].rmse:.4f}",
        str(result.timing.formula),
        "Simulated data",
    ):
        assert text in words(html)
    assert not any(student in html for student in log.students)


def test_the_report_has_each_inputs_hash():
    log = case("names.csv")
    assert log.audit.inputs[0].sha256 in words(report_html(compare(log)))


def test_a_log_without_times_has_a_report_that_claims_no_time_model():
    result = compare(from_sequences([[0, 1, 1], [1, 0]] * 4))
    assert "no response times" in words(report_html(result))
    assert "FRT" not in methods_paragraph(result)


def test_the_methods_paragraph_follows_the_settings():
    text = methods_paragraph(
        compare(simulated(), Settings(cuts=(20, 80), previous="skill", folds=3))
    )
    for phrase in ("simulated", "20/80", "the same skill", "3-fold", "exploratory"):
        assert phrase in text


def test_the_latex_table_has_a_row_a_model():
    result = compare(simulated())
    table = exports.latex_tables(result)["models.tex"]()
    assert f"Combined & {result.models['combined'].rmse:.4f} &" in table
    assert table.count("\\\\") == 1 + len(result.in_full().models)


def test_chart_labels_are_text():
    assert style.label("<b>Área</b> & $x$") == "&lt;b&gt;Área&lt;/b&gt; &amp; $x$"
    assert "<a" not in style.hover('<a href="x">y</a>')


def test_every_table_carries_the_mark_of_hand_picked_settings_and_only_then():
    log = simulated()
    for settings, marked in (
        (Settings(), False),
        (Settings(cuts=(20, 80)), True),
        (Settings(seed=3, after_looking=True), True),
    ):
        result = compare(log, settings)
        for make in exports.result_tables(result).values():
            assert set(make().get("settings", [])) == ({settings.describe()} if marked else set())
        for make in exports.latex_tables(result).values():
            assert (f"Exploratory: {settings.describe()}" in make()) == marked


def test_with_a_test_log_the_report_says_so_and_counts_what_was_tested():
    text = words(report_html(compare(simulated(), test=simulated(12, seed=1))))
    assert "600 answers by 12 students tested" in text and "test log" in text
    assert "5 folds" not in text
