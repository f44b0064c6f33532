"""The dashboard. Start it with `streamlit run app.py` or `frtkt app`."""

from pathlib import Path

import streamlit as st

from frtkt_core.ui.server import IMPORTING, MIDDLEWARE, lifespan

# No icons: Streamlit would fetch a page's icon from Google, for the browser tab.
PAGES = {
    "compare": "Compare models",
    "data": "Data",
    "response_time": "Response time",
    "skills": "Skills",
    "class": "Class",
    "test_scores": "Test scores",
    "how_it_works": "How it works",
}


def main() -> None:
    st.set_page_config("frtkt", layout="wide", initial_sidebar_state=250)
    with IMPORTING:
        from frtkt_core.ui import layout  # slow, and the server can start without it

    folder = Path(__file__).parent / "pages"
    pages = [
        st.Page(folder / f"{name}.py", title=title, default=name == "compare")
        for name, title in PAGES.items()
    ]
    layout.run(st.navigation(pages))


# With navigation at the top level, a deep link would run a file in pages/ without this one.
app = st.App(main, lifespan=lifespan, middleware=MIDDLEWARE)
