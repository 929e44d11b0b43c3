"""One HTML file that needs no server: the main plots with their sliders, or a whole lesson."""

from kpca_lab.publishing.page import publish

__all__ = ["publish"]
