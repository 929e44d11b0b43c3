"""Any table, written by another library in any supported dialect, comes back the same."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from kpca_lab.reading import ReadOptions, read_table

NAMES = ["mass", "Größe", "a b", 'a"b', "=1+1", "**a**", "<b>a</b>", "p,q", "r;s", "t (°C)", "it's"]
WORDS = ["red", "New York", "Zürich", "a,b", "a;b", 'say "hi"', "two\nlines", "#tag", "50% off", "x|y"]


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(3, 30))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=6, unique=True))
    scales = 10.0 ** rng.integers(-8, 9, len(names))
    return pd.DataFrame(rng.normal(size=(rows, len(names))) * scales, columns=names)


def features(table):
    return table.frame[table.named("feature")].to_numpy()


@settings(max_examples=200)
@given(
    frame=tables(),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Results of the trial\n\n", "# a comment, with; marks\n# and another\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    marker=st.sampled_from(["NA", "?", "NaN"]),
    words=st.none() | st.lists(st.sampled_from(WORDS), min_size=1, max_size=3),
    header=st.booleans(),
    zipped=st.booleans(),
)
def test_text(frame, separator, decimal, encoding, newline, title, quoting, marker, words, header, zipped):
    frame.iloc[1, 0] = np.nan
    whole = frame.assign(word=np.resize(words, len(frame))) if words else frame
    text = whole.to_csv(
        sep=separator, decimal=decimal, quoting=quoting, na_rep=marker, header=header, index=False
    )
    content = (title + text + "\n").replace("\n", newline).encode(encoding)
    content = gzip.compress(content) if zipped else content
    guessed = read_table(content, "data")
    for table in guessed, read_table(content, "data", guessed.options):
        np.testing.assert_array_equal(features(table), frame)
        if header:
            assert list(table.frame) == list(whole)
        if words:
            assert list(table.frame.iloc[:, -1]) == list(whole.word)


WRITERS = {
    "xlsx": lambda frame, file: frame.rename(columns={"=1+1": "sum"}).to_excel(
        file, index=False, startrow=2, startcol=1
    ),
    "parquet": lambda frame, file: frame.to_parquet(file),
    "npy": lambda frame, file: np.save(file, frame.to_numpy()),
    "npz": lambda frame, file: np.savez_compressed(file, frame.to_numpy()),
    "mat": lambda frame, file: savemat(file, {"m": frame.to_numpy()}, do_compression=True),
    "libsvm": lambda frame, file: dump_svmlight_file(frame, np.arange(len(frame)) % 2, file, comment="c"),
}


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=15)
@given(frame=tables())
def test_other_formats(kind, frame):
    WRITERS[kind](frame, file := io.BytesIO())
    table = read_table(file.getvalue(), "no extension")
    assert table.options.format == kind
    # Two of the writers keep only 16 digits.
    np.testing.assert_allclose(features(table), frame, rtol=1e-15 if kind in ("xlsx", "libsvm") else 0)
    assert read_table(file.getvalue(), "again", table.options).frame.equals(table.frame)


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "npy", "npz", "mat"])
def test_a_truncated_file_is_named_so(kind):
    WRITERS[kind](
        pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"]), file := io.BytesIO()
    )
    for share in 0.3, 0.6, 0.95:
        with pytest.raises(ValueError, match=r"^[^\n]*truncated[^\n]*$"):
            read_table(file.getvalue()[: int(share * len(file.getvalue()))], "data")


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*',,;\t \n\n\n"#:.-a', "1", "2", "2.5", "NA", "1e999", "1,234"]), max_size=30)
)
def test_any_text_is_a_table_or_a_sentence(pieces):
    try:
        table = read_table("".join(pieces).encode(), "data")
    except ValueError as error:
        message = str(error)
    else:
        assert list(table.frame) == [column.name for column in table.columns]
        assert len(table.frame) > 0
        return
    assert message.endswith(".")
    assert "\n" not in message
    assert "damaged" not in message  # That would be an accident inside the reader.


def test_options_paste_into_a_script():
    options = ReadOptions(separator="tab", ignore=['a"b'], header=False, skip_rows=0)
    assert repr(options) == "ReadOptions(separator='\\t', header=False, skip_rows=0, ignore=('a\"b',))"
    assert {options} == {eval(repr(options))}
