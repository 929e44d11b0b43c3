"""A simulated experiment: its description, its controls, its limits, its pins and its sweeps."""
