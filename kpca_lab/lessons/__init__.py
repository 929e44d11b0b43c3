"""Lessons: text files that set the controls, ask for a prediction, and state claims that can be checked."""
