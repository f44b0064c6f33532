"""What only the server can see. The pages themselves are tested in a browser."""

import gc
import weakref

from streamlit.testing.v1 import AppTest

from tests.support import CASES, ROOT


def test_a_log_that_was_replaced_is_let_go():
    app = AppTest.from_string("from app import main; main()", default_timeout=120).run()
    app.switch_page(str(ROOT / "pages" / "data.py")).run()
    logs = []
    for name in ("names.csv", "retries.csv", "multi-skill.csv"):
        app.file_uploader[0].set_value((name, (CASES / name).read_bytes(), "text/csv")).run()
        assert app.session_state["visit"].data.log.audit.inputs[0].name == name
        logs.append(weakref.ref(app.session_state["visit"].data.log))
    gc.collect()
    assert logs[0]() is None
