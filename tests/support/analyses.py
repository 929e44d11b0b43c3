"""Small tables whose text is awkward, and their analyses."""

import csv
import io

import numpy as np

from kpca_lab.analysis import Choices, analyze_table
from kpca_lab.reading import ReadOptions, read_table

AWKWARD = ["**a**", "<b>a</b>", "=1+1", 'a"b', "$x$", "_a", "&amp;"]


def csv_bytes(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def awkward_file(label="=1+1", count=70, seed=0):
    """An identifier named `row`, three features, and a label whose classes are all of AWKWARD."""
    points = np.random.default_rng(seed).normal(size=(count, 3))
    rows = [[f"{7 * (i + 1):04d}", *points[i], AWKWARD[i % len(AWKWARD)]] for i in range(count)]
    return csv_bytes([["row", "score_1", "<i>x</i>", "@y", label], *rows])


def awkward_analysis(name="<b>a</b>.csv", label="=1+1", **choices):
    table = read_table(awkward_file(label), name, ReadOptions(label=label))
    return analyze_table(table, Choices(**{"components": 6} | choices))


def numbers_analysis(points, **choices):
    names = [f"x{i}" for i in range(points.shape[1])]
    table = read_table(csv_bytes([names, *points.tolist()]), "points.csv")
    return analyze_table(table, Choices(**{"components": 4} | choices))
