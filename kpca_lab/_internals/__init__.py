"""Every use that our Python makes of Streamlit's and Plotly's private parts. Read it before raising a cap."""
