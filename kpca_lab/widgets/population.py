"""The shared tables and the user's upload, as densities."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import streamlit as st

from kpca_lab.analysis.controls import GROUP
from kpca_lab.analysis.used_rows import UsedRows
from kpca_lab.hosting.cache import Memo
from kpca_lab.hosting.data_folder import file_content, file_stamp
from kpca_lab.hosting.scheduling import turn
from kpca_lab.reading import EXAMPLES
from kpca_lab.reading.limits import server_limits
from kpca_lab.reading.options import GUESS
from kpca_lab.settings import settings
from kpca_lab.simulation.controls import SHARED, UPLOAD
from kpca_lab.simulation.population import Population, population_of
from kpca_lab.widgets.private import private, withholding_messages
from kpca_lab.widgets.sources import Results, Source, Sources

_SEALED = "Its held-out rows are left out, so looking costs no guarantee. Once you certify, you can add them."
_SPENT = "Its held-out rows are among them, so none is fresh for another question."


def own_tables() -> dict[str, str]:
    """Their keys, and their names in a menu. An upload is among them once it is confirmed."""
    sources = private(Sources)
    upload = sources.tables.get(UPLOAD)
    is_confirmed = upload and upload.table and private(UsedRows).rows(upload.table).plan
    names = sources.names()
    return {
        key: name for key, name in names.items() if key not in EXAMPLES and (key != UPLOAD or is_confirmed)
    }


def own_population(key: str) -> Population:
    """That of one of those. If it has none, a `ValueError` says why."""
    source, folder, name = private(Sources).tables.get(key), settings().data_folder, key.removeprefix(SHARED)
    if folder and key != UPLOAD:
        options = source.options if source else GUESS

        def make() -> Population:
            return population_of(Source(name, file_content(folder, name, server_limits())).read(options))

        return _kept((key, file_stamp(folder, name), options), make)
    assert source
    table = source.table
    assert table
    rows = private(UsedRows).rows(table)
    assert rows.plan
    within, chosen = None if rows.is_opened else rows.plan.training, rows.plan.values[GROUP.name]
    group = None if chosen is None else next(iter(GROUP.named(chosen, table)), "")
    rows.explored |= True if within is None else within
    made_from = table.sha256, table.name, source.options, within is None
    found = _kept(made_from, partial(population_of, replace(table, within=within), group))
    return replace(found, notes=(found.notes[0], _SPENT if within is None else _SEALED, *found.notes[1:]))


def _kept(made_from: Hashable, make: Callable[[], Population]) -> Population:
    results = private(Results)
    if not results.population or results.population[0] != made_from:
        with withholding_messages(ValueError), turn(True), st.spinner("Reading the table…"):
            results.population, results.simulated = (made_from, make()), Memo(settings().cache_bytes // 4)
    return results.population[1]


def offer_every_row() -> None:
    """Once the upload is certified, a button that adds its held-out rows to the population."""
    table = private(Sources).tables[UPLOAD].table
    assert table
    if (rows := private(UsedRows).rows(table)).verdicts and not rows.is_opened:
        about = (
            "Your verdict stands. But no row will be fresh for another question, such as a classification."
        )
        st.button("Use the held-out rows too", "every_row", about, setattr, (rows, "is_opened", True))
