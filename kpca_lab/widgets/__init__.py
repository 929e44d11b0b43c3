"""The Streamlit pieces that pages share: controls, the link, the cache, plots and downloads."""
