"""Which rows of a table belong together: as a group, as copies, or as neighbours in a series."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri

from kpca_core.common import ArgumentError, Indices, Matrix, Note, group_means, numbered_groups, one_of_each
from kpca_core.diagnostics.dependence import copied_rows, group_likeness, order_dependence, standard_ranks
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.columns import group_labels, with_group
from kpca_lab.reading import Column, Data, Table, read_frame
from kpca_lab.reading.looks import FEW_VALUES
from kpca_lab.reading.table import Dependence
from kpca_lab.text import counted, listed, quoted

ORDER_LEVEL = 0.01  # How often independent rows are taken for a series.
# The search for a group looks at so many rows and features, and tries so many columns from each end.
_ROWS, _FEATURES, _COLUMNS = 10_000, 60, 60


def prepared(
    data: Data, choices: Choices | None, groups: str | ArrayLike | None = None, target: str | None = None
) -> tuple[Table, Choices]:
    """The table with its `dependence`, and with its group in that role. The `target` is never the group.

    `groups` is a column's name, or a label for each row.
    """
    table, choices = read_frame(data), choices or Choices()
    if groups is not None and not isinstance(groups, str):
        numbers, groups = numbered_groups("groups", groups, len(table.frame)), "group"
        while groups in table.frame:
            groups += "_"
        column = Column(groups, "number", "ignored", "", 0, None)
        table = replace(
            table, frame=table.frame.assign(**{groups: numbers}), columns=(*table.columns, column)
        )
    choices = choices if groups is None else replace(choices, group=groups)
    if choices.group and choices.group == target:
        raise ArgumentError("group", f"cannot be {quoted(target)}, which is the column to be predicted")
    table, most = with_group(table, choices.group), min(200, len(table.frame) / 5)
    labels = (name for name in (target, *table.named("label")) if name in table.frame)
    label = next((name for name in labels if table.frame[name].nunique() <= most), None)
    known, asked = table.dependence, (choices.group, choices.split == "random", choices.matrix, label)
    if known is None or known.asked != asked or (target and known.group == target):
        table, found = _examined(table, choices, target, label)
        table = replace(table, dependence=replace(found, asked=asked))
    return table, choices


def _examined(
    table: Table, choices: Choices, target: str | None, label: str | None
) -> tuple[Table, Dependence]:
    points, notes = _numbers(table, table.named("feature")), []
    is_examined = points.size > 0 and not table.is_example
    if (copies := copied_rows(points) if is_examined else None) is not None:
        count = len(copies) - int(copies.max()) - 1
        words = f"{table.name} has {counted(count, 'row')} that only copy others."
        notes.append(Note("copies", f"{words} Copies stay together, and count once in a test.", rows=count))

    def judged(own: Table, group: str | None, *strata: str | None) -> Dependence:
        units, names, order = _units(own, group, copies), own.named("feature"), ""
        classes = _numbered(own, [name for name in strata if name and name != group])
        if is_examined and names:
            values = points if own is table else _numbers(own, names)
            if found := order_dependence(values, stretches=classes, groups=units, level=ORDER_LEVEL):
                order = f"in {quoted(names[found[0]])}, each {'group' if group else 'row'} has a correlation"
                order += f" of {found[1]:.2f} with the one before"
        return Dependence(None, group, units, classes, order, tuple(notes))

    if choices.group or not is_examined or not (passing := _passing(table, choices, target, points, copies)):
        return table, judged(table, choices.group or None, label)
    group, grouped, why = _best(table, passing, points)
    found = judged(grouped, group.name, label)
    may_be_held = (
        found.order and choices.split != "random" and group.kind != "text" and not group.names_groups
    )
    if may_be_held and (plain := judged(table, None, label)).order:
        return table, plain  # The column is a clock, or a sensor that holds its reading.
    if choices.group is None:
        return grouped, replace(found, notes=(*found.notes, why))
    words = f"The split ignores {quoted(group.name)}, so any verdict is about new rows of these same groups."
    notes.append(Note("group_unused", words, column=group.name))
    return table, judged(table, None, label, group.name)


def _numbers(table: Table, names: list[str]) -> Matrix:
    """These columns, with a number for each category and NaN for each gap."""
    frame = table.frame[names]
    worded = {n: pd.factorize(frame[n], sort=True)[0] for n in frame.select_dtypes(exclude="number").columns}
    values = frame.assign(**worded).to_numpy(dtype=np.float64)
    return np.where(np.isfinite(values), values, np.nan)


def _numbered(table: Table, names: list[str]) -> Indices:
    """The same number for rows that agree in these columns."""
    if not names:
        return np.zeros(len(table.frame), dtype=np.intp)
    return np.asarray(table.frame.groupby(names, sort=False, dropna=False).ngroup(), dtype=np.intp)


def _units(table: Table, group: str | None, copies: Indices | None) -> Indices | None:
    """Groups that share a copied row are one unit."""
    if group is None:
        return copies
    units = pd.factorize(group_labels(table, group))[0]
    if copies is None:
        return np.asarray(units)
    size = 2 * len(units)
    links = coo_array((np.ones(len(units)), (units, len(units) + copies)), shape=(size, size))
    return np.asarray(pd.factorize(connected_components(links, directed=False)[1][units])[0])


def _passing(
    table: Table, choices: Choices, target: str | None, points: Matrix, copies: Indices | None
) -> dict[Column, float]:
    """The columns that could be the group, by their names or by their rows, and how alike those rows are."""
    distinct = np.arange(len(points)) if copies is None else one_of_each(copies, 0)
    rows = np.random.default_rng(0).permutation(distinct)[:_ROWS]
    features = table.named("feature")
    spared = {target, *table.options.categorical, *(table.options.features or ())}
    spared |= {*features} if choices.matrix else set()
    spared |= {c.name for c in table.columns if c.role == "label" and c.reason != FEW_VALUES}
    ends = (
        *table.columns[:_COLUMNS],
        *table.columns[-_COLUMNS:],
        *(c for c in table.columns if c.names_groups),
    )
    tried = {}
    for column in (column for column in dict.fromkeys(ends) if column.name not in spared):
        values = pd.factorize(table.frame[column.name].iloc[rows], sort=True)[0]
        # No value has more than twenty rows' say, so that one large group, or many zeros, decide nothing.
        values[pd.Series(values).groupby(values).cumcount() >= 20] = -1
        repeated = np.sum(np.bincount(values[values >= 0]) > 1)
        if column.names_groups or repeated >= 10:
            tried[column] = values
    step = -(-len(features) // _FEATURES)
    ranks, passing = standard_ranks(points[rows, ::step]) if tried else points, {}
    for column, values in tried.items():
        others = ranks[np.ix_(values >= 0, np.array(features[::step]) != column.name)]
        likeness, score = group_likeness(others, values[values >= 0])
        # Groups must explain a fifth of the variance, and be significant among all the columns tried.
        if column.names_groups or (likeness > 0.2 and score > max(3.5, -ndtri(0.005 / len(tried)))):
            passing[column] = likeness
    return passing


def _best(table: Table, passing: dict[Column, float], points: Matrix) -> tuple[Column, Table, Note]:
    """The group, the table with that column in its role, and why it was taken."""
    numbers = {column: pd.factorize(group_labels(table, column.name))[0] for column in passing}
    features = np.array(table.named("feature"))

    def is_within(fine: Column, coarse: Column) -> bool:
        own, other = numbers[fine], numbers[coarse]
        return bool(own.max() > other.max() and len(pd.unique(own * len(own) + other)) == own.max() + 1)

    def is_trait(coarse: Column, fine: Column) -> bool:
        """Whether a feature, such as an age, has alike rows only because it keeps the finer groups whole."""
        if coarse.role != "feature" or not is_within(fine, coarse):
            return False
        means = group_means(points[:, ~np.isin(features, [coarse.name, fine.name])], numbers[fine])
        first = np.unique(numbers[fine], return_index=True)[1]
        values = pd.factorize(table.frame[coarse.name].iloc[first], sort=True)[0]
        return group_likeness(standard_ranks(means), values)[1] < 2.5

    real = [column for column in passing if not any(is_trait(column, other) for other in passing)]
    coarsest = [column for column in real if not any(is_within(column, other) for other in real)]
    best = max(coarsest, key=passing.__getitem__)
    # Of several names for the same groups, one that is no measurement.
    same = (c for c in coarsest if np.array_equal(numbers[c], numbers[best]))
    best = min(same, key=lambda c: (not c.names_groups, c.role == "feature", _has_fractions(table, c)))
    why = "it is named as an identifier and repeats" if best.names_groups else "such rows are alike"
    words = f"The group is {quoted(best.name)}, since {why}."
    if others := [column.name for column in real if column != best]:
        rule = "the coarsest" if len(coarsest) == 1 else "the one whose rows are most alike"
        words += f" It was chosen over {listed(others, 5)} as {rule}."
    words += " With no group (--group ''), a verdict certifies new rows of these same groups."
    names = {c for c in real if (c == best or is_within(c, best)) and not _has_fractions(table, c)}
    roles = {
        c: replace(c, role="group", reason=why)
        if c == best
        else replace(c, role="ignored", reason="names groups")
        for c in names
        if c.role == "feature" or (c == best and c.role == "ignored")
    }
    grouped = replace(table, columns=tuple(roles.get(column, column) for column in table.columns))
    return best, grouped, Note("group_found", words, column=best.name, others=others)


def _has_fractions(table: Table, column: Column) -> bool:
    """Whether a feature is a measurement, such as each patient's height, and so stays a feature."""
    return column.role == "feature" and bool(np.any(table.frame[column.name].dropna() % 1))
