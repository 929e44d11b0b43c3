"""Workbooks, arrays and archives, and the limits."""

import gzip
import io
import pickle
import struct
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from kpca_lab.reading import AmbiguousError, Limits, ReadOptions, read_file, read_table

X = np.random.default_rng(0).normal(size=(8, 3))
Y = np.arange(8) % 2


def saved(write, *args, **kwargs):
    write(file := io.BytesIO(), *args, **kwargs)
    return file.getvalue()


def version73(file):
    with h5py.File(file, "w", userblock_size=512) as mat:
        mat["s/A"], mat["y"] = X.T, Y[None]
    file.seek(0)
    file.write(b"MATLAB 7.3 MAT-file")


def zipped(file, **members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


WITH_LABELS = {
    "several variables": lambda: saved(savemat, {"k": 3, "w": np.eye(2), "A": X, "gnd": Y}),
    "transposed": lambda: saved(savemat, {"A": X.T, "y": Y}),
    "sparse": lambda: saved(savemat, {"A": sparse.csc_array(X), "y": Y}, do_compression=True),
    "structure": lambda: saved(savemat, {"s": {"A": X, "y": Y, "about": "text"}}),
    "version 4": lambda: saved(savemat, {"A": X, "y": Y.astype(float)}, format="4"),
    "version 7.3": lambda: saved(version73),
    "npz": lambda: saved(np.savez, y=Y, X=X, other=X + 1),
}


@pytest.mark.parametrize("kind", WITH_LABELS)
def test_a_matrix_and_its_label(kind):
    table = read_table(WITH_LABELS[kind](), "data.mat")
    np.testing.assert_array_equal(table.frame[table.named("feature")], X)
    np.testing.assert_array_equal(table.frame[table.named("label")[0]], Y)


def test_cells_of_words_give_names_and_labels():
    words = {"vars": np.array(["u", "vv", "w"], object), "species": np.array(["a", "bb"] * 4, object)}
    table = read_table(saved(savemat, {"meas": X, **words}), "data.mat")
    assert list(table.frame) == ["u", "vv", "w", "species"]
    assert list(table.frame.species) == ["a", "bb"] * 4


def test_like_matrices_are_a_question():
    content = saved(np.savez, a=X, b=-X)
    with pytest.raises(AmbiguousError) as caught:
        read_table(content, "data")
    assert (caught.value.option, caught.value.choices) == ("part", ("a", "b"))
    np.testing.assert_array_equal(read_table(content, "data", ReadOptions(part="b")).frame, -X)
    with pytest.raises(ValueError, match=r"“c”\. The file has “a”, “b”"):
        read_table(content, "data", ReadOptions(part="c"))


def test_sparse_npz_and_zipped_text():
    np.testing.assert_array_equal(read_table(saved(sparse.save_npz, sparse.csr_array(X)), "data").frame, X)
    assert list(read_table(saved(zipped, table="a,b\n1,2\n4,3\n"), "data.zip").frame.a) == [1, 4]


def test_a_workbook_with_a_cover_and_titles():
    book = openpyxl.Workbook()
    book.active.append(["About this workbook", 2024])
    sheet = book.create_sheet("Δεδομένα")
    for row in ["Trial"], [], ["a", "b", "c"], [1.234, "2,5", 1], [5.678, "1,25", 7], [2.345, "3,5", 2]:
        sheet.append(row)
    guessed = read_table(saved(book.save), "data")
    assert (guessed.options.part, guessed.options.skip_rows) == ("Δεδομένα", 2)
    assert guessed.parts == ("Sheet", "Δεδομένα")
    for table in guessed, read_table(saved(book.save), "data", guessed.options):
        assert table.frame.to_numpy().tolist() == [[1.234, 2.5, 1], [5.678, 1.25, 7], [2.345, 3.5, 2]]


def test_parquet_keeps_its_index_and_long_identifiers():
    frame = pd.DataFrame({"id": [2**60 + 1, 2**60 + 3], "a": [1.5, 2], "l": [[1], [2]]}, index=["u", "v"])
    table = read_table(frame.to_parquet(), "data")
    assert table.frame.to_dict("list") == {"id": list(map(str, frame.id)), "a": [1.5, 2], "row": ["u", "v"]}


def test_nothing_is_unpickled(tmp_path):
    class Toucher:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    objects = np.array([Toucher()])
    for content in pickle.dumps(Toucher()), saved(np.save, objects), saved(np.savez, a=objects):
        with pytest.raises(ValueError, match="pickle"):
            read_table(content, "data.npy")
    assert "pickled" in read_table(saved(np.savez, a=objects, b=X), "data").notes[0]
    assert not (tmp_path / "touched").exists()


def far_cell(file):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)


HUGE = {
    "workbook": lambda: saved(far_cell),
    "LIBSVM": lambda: b"1 1:1\n0 99999999999:1\n",
    "sparse npz": lambda: saved(sparse.save_npz, sparse.coo_array((10**9, 10**9))),
    "sparse mat": lambda: saved(savemat, {"A": sparse.csc_array(([1.0], ([0], [0])), shape=(10**9, 50))}),
    "gzip": lambda: gzip.compress(b"1,2\n" * 10**6),
    "npz": lambda: saved(np.savez_compressed, np.zeros((1000, 1000))),
    "mat": lambda: saved(savemat, {"A": np.zeros((1000, 1000))}, do_compression=True),
    "Parquet's dictionary": lambda: pd.DataFrame({"a": ["x" * 2000] * 1000, "b": 1}).to_parquet(),
}


@pytest.mark.parametrize("kind", HUGE)
def test_small_files_that_hold_too_much(kind):
    with pytest.raises(ValueError, match="limit"):
        read_table(HUGE[kind](), "data", limits=Limits(unpacked_bytes=10**6))


def test_a_cell_array_with_a_false_shape():
    content = saved(savemat, {"c": np.array([["a", "b", "c"]], object)})
    with pytest.raises(ValueError, match="damaged"):
        read_table(content.replace(struct.pack("<ii", 1, 3), struct.pack("<ii", 10**5, 10**5)), "data")


@pytest.mark.parametrize("limit", ["file_bytes", "rows", "columns", "cells"])
def test_limits_are_exact(tmp_path, limit):
    (path := tmp_path / "data.csv").write_text("a,b\n1,2\n4,3\n5,9\n")
    size = {"file_bytes": 16, "rows": 3, "columns": 2, "cells": 6}[limit]
    assert len(read_file(path, limits=Limits(**{limit: size})).frame) == 3
    with pytest.raises(ValueError, match=f"limit of {size - 1} "):
        read_file(path, limits=Limits(**{limit: size - 1}))


def test_a_missing_file(tmp_path):
    with pytest.raises(ValueError, match="No such file"):
        read_file(tmp_path / "absent.csv")
