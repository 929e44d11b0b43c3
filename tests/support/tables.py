"""Tables made in memory."""

import numpy as np
import pandas as pd

from kpca_lab.reading import ReadOptions, read_table
from kpca_lab.reading.table import Column, Table


def table_of(values, name="data.csv", **others):
    """Feature columns x0, x1, … from an array, and ignored text columns from the keywords."""
    frame = pd.DataFrame(values, dtype=float).add_prefix("x")
    columns = [
        Column(key, "number", "feature", "numbers", int(x.isna().sum()), x.mean()) for key, x in frame.items()
    ]
    columns += [Column(key, "text", "ignored", "text", 0, None) for key in others]
    return Table(name, "0" * 64, frame.assign(**others).set_axis(range(1, len(frame) + 1)), tuple(columns))


def patients(count=40, visits=15, effect=0.0, seed=0):
    """Rows that are alike within a patient. The diagnosis moves feature `a` by `effect`."""
    rng = np.random.default_rng(seed)
    ill, own = rng.integers(2, size=count).repeat(visits), rng.normal(size=(count, 3)).repeat(visits, axis=0)
    values = own + 0.1 * rng.normal(size=own.shape) + np.outer(ill, [effect, 0, 0])
    names = [f"P{number:03d}" for number in range(count) for _ in range(visits)]
    frame = pd.DataFrame(values.round(4), columns=list("abc"))
    return frame.assign(patient_id=names, diagnosis=np.where(ill, "ill", "well"))


def read_frame(frame, name="data.csv", **options):
    """The frame as the reader gives it back from a CSV."""
    return read_table(frame.to_csv(index=False).encode(), name, ReadOptions(**options))
