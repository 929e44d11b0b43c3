"""Results in, Plotly figures out. Nothing here knows of Streamlit."""

from pathlib import Path

# Here, because the app reads it before NumPy may be loaded.
STYLE_SHEET = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
