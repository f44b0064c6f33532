import re

from frtkt_core import Settings, compare
from frtkt_core.charts import style
from frtkt_core.report import report_html, tables
from frtkt_core.report.methods import methods_paragraph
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
    assert f"Combined & {result.models['combined'].rmse:.4f} &" in tables.latex(result)
    assert tables.latex(result).count("\\\\") == 6


def test_chart_labels_are_text():
    assert style.label("<b>Área</b> & $x$") == "&lt;b&gt;Área&lt;/b&gt; &amp; $x$"
    assert "<a" not in style.hover('<a href="x">y</a>')
