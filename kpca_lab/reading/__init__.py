"""A user's file as a table, with notes on how it was read."""

from kpca_lab.reading.examples import EXAMPLES, Example, example_table
from kpca_lab.reading.files import read_file, read_frame, read_table
from kpca_lab.reading.limits import Limits
from kpca_lab.reading.options import FORMATS, AmbiguousError, ReadOptions
from kpca_lab.reading.table import Column, Data, Table

__all__ = [
    "EXAMPLES",
    "FORMATS",
    "AmbiguousError",
    "Column",
    "Data",
    "Example",
    "Limits",
    "ReadOptions",
    "Table",
    "example_table",
    "read_file",
    "read_frame",
    "read_table",
]
