"""A table as its first k components give it back."""

import numpy as np
import pandas as pd

from kpca_core._utils.progress import Progress, silent
from kpca_lab.analysis import Analysis
from kpca_lab.analysis.split import Part
from kpca_lab.uses.model import Model, model_of


def rebuilt_table(analysis: Analysis, k: int | None = None, progress: Progress = silent) -> pd.DataFrame:
    """The table of an `analysis`, with its features rebuilt from `k` components, or from the verdict's.

    The other columns are as they were. A row that was not used keeps its place, with no features. A second
    file's rows follow, and a last column then names each row's `file`. The work reports to `progress`.
    """
    model, split, frames = model_of(analysis, k=k), analysis.split, []
    for table in split.tables:
        parts = [part for part in (split.train, split.held_out) if part.table is table and len(part.rows)]
        rebuilt = pd.concat([rebuilt_part(model, part, progress) for part in parts])
        frames.append(table.frame.assign(**{name: rebuilt[name] for name in split.columns}))
    if len(frames) == 1:
        return frames[0]
    both, name = pd.concat(frames), "file"
    while name in both:
        name += "_"
    return both.assign(**{name: np.repeat([table.name for table in split.tables], list(map(len, frames)))})


def rebuilt_part(model: Model, part: Part, progress: Progress = silent) -> pd.DataFrame:
    """By row number. A categorical column gets the category that comes back largest."""
    values, start, columns = model.rebuilt(part.points, progress), 0, {}
    for name in model.inputs.expected.features:
        levels = model.inputs.levels.get(name, ())
        own = values[:, start : (start := start + max(len(levels), 1))]
        columns[name] = np.array(levels, dtype=object)[own.argmax(axis=1)] if levels else own[:, 0]
    return pd.DataFrame(columns, index=part.rows)
