"""A user's table → how many components can be trusted. The page and the command line both run this."""

from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.pipeline import Analysis, analyze_table, explore_table

__all__ = ["Analysis", "Choices", "analyze_table", "explore_table"]
