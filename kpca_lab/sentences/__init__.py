"""What each page says about its numbers. No Streamlit."""
