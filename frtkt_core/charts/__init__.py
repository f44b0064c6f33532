"""Results to Plotly figures, for the pages and the report. Figures hold summaries only."""
