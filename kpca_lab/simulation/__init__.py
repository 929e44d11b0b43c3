"""A simulated experiment: its description, its controls, its limits and its pins."""
