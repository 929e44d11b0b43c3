import io

import numpy as np
from scipy.io import loadmat, savemat

from kpca_lab.takeaway.mat_file import write_variables


def written(variables):
    file = io.BytesIO()
    write_variables(variables, file)
    return file.getvalue()


def test_without_wide_text_the_bytes_are_scipys():
    variables = {
        "x": np.arange(6.0).reshape(2, 3),
        "held_out": np.array([True, False, True, True, False]),
        "texts": np.array(["", "a", "longer than eight"], dtype=object),
        "settings": {"kind": "full", "b": 0.1, "standardize": True, "a" * 31: np.array([np.nan, 1])},
        "none": {},
    }
    theirs = io.BytesIO()
    savemat(theirs, variables, oned_as="column")
    assert written(variables)[116:] == theirs.getvalue()[116:]


def test_wide_text_is_utf_16_and_reads_back():
    content = written({"texts": np.array(["é", "é種類", "a😀"], dtype=object)})
    assert "é種類".encode("utf-16-le") in content
    assert list(loadmat(io.BytesIO(content), simplify_cells=True)["texts"]) == ["é", "é種類", "a\\U0001f600"]
