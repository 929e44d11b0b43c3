"""Tables made in memory, without the reader."""

import pandas as pd

from kpca_lab.reading.table import Column, Table


def table_of(values, name="data.csv", **others):
    """Feature columns x0, x1, … from an array, and ignored text columns from the keywords."""
    frame = pd.DataFrame(values, dtype=float).add_prefix("x")
    columns = [
        Column(key, "number", "feature", "numbers", int(x.isna().sum()), x.mean()) for key, x in frame.items()
    ]
    columns += [Column(key, "text", "ignored", "text", 0, None) for key in others]
    return Table(name, "0" * 64, frame.assign(**others).set_axis(range(1, len(frame) + 1)), tuple(columns))
