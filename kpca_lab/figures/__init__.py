"""Results in, Plotly figures out. Nothing here knows of Streamlit."""
