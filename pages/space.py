"""The functions that a kernel spans."""

import streamlit as st

st.title("What is this space?", anchor=False)
