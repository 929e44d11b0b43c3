"""Example 1 of the lecture, as an experiment."""

import streamlit as st

st.title("Does the kernel map make data normal?", anchor=False)
