"""What every result can do in a notebook. The views themselves are in `report/notebook.py`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Result:
    """A result that shows as a table in a notebook, and can draw the dashboard's figures."""

    def plot(self, kind: str | None = None) -> "Figure":
        """Its main figure, or another `kind`. The kinds are listed under its table."""
        from frtkt_core.report import notebook

        return notebook.plot(self, kind)

    def _repr_html_(self) -> str:
        from frtkt_core.report import notebook

        return notebook.html(self)
