"""Any table, written by another library in any supported dialect, comes back the same."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from kpca_lab.reading import ReadOptions, read_table

NAMES = ["mass", "Größe", "a b", 'a"b', "=1+1", "**a**", "<b>a</b>", "p,q", "r;s", "t (°C)", "it's"]
WORDS = ["red", "New York", "Zürich", "a,b", "a;b", 'say "hi"', "two\nlines", "#tag", "50% off", "x|y"]


@st.composite
def tables(draw, least=3):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(least, 30))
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
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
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


def write_xls(frame, file):
    sheet = (book := xlwt.Workbook()).add_sheet("data")
    for (row, column), cell in np.ndenumerate(
        np.array([list(frame), *frame.to_numpy().tolist()], dtype=object)
    ):
        sheet.write(row, column, cell)
    book.save(file)


WRITERS = {
    "xlsx": lambda frame, file: frame.rename(columns={"=1+1": "sum"}).to_excel(
        file, index=False, startrow=2, startcol=1
    ),
    "ods": lambda frame, file: frame.rename(columns={"=1+1": "sum"}).to_excel(
        file, index=False, engine="odf"
    ),
    "xls": write_xls,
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


@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls", "parquet", "npy", "npz", "mat"])
def test_a_truncated_file_is_named_so(kind):
    WRITERS[kind](
        pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"]), file := io.BytesIO()
    )
    for share in (0.3, 0.6) if kind == "xls" else (0.3, 0.6, 0.95):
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


def lines(frame, **how):
    return frame.to_csv(**{"index": False} | how).splitlines()


def numbers(frame, separator=","):
    return [separator.join(map(repr, row)) for row in frame.to_numpy().tolist()]


def with_summaries(frame):
    head, *rows = lines(frame.rename(index="r{}".format), index=True, index_label="name")
    total, part = (",".join(map(repr, each.sum().tolist())) for each in (frame, frame[:5]))
    described = lines(frame.describe(), index=True)
    return [head, f"Total,{total}", *rows[:5], f"Subtotal,{part}", *rows[5:], "", *described]


INSTRUMENTS = {
    "TOA5": lambda frame: [
        '"TOA5","site","CR1000","1","OS","CPU:a.CR1","7","Table"',
        "TIMESTAMP,RECORD," + lines(frame)[0],
        "TS,RN" + ",C" * frame.shape[1],
        "," + ",Avg" * frame.shape[1],
        *(f'"2024-05-01 00:{n:02d}:00",{n + 70},{row}' for n, row in enumerate(numbers(frame))),
    ],
    "ARFF": lambda frame: [
        "% made up",
        "@RELATION r",
        *(f"@attribute {name!r} numeric" for name in frame),
        "@attribute kind {0, 1}",
        "@attribute remark string",
        "@data",
        *(f"{row},{n % 2},'it\\'s, {n}'" for n, row in enumerate(numbers(frame))),
    ],
    "sparse ARFF": lambda frame: [
        "@relation r",
        *(f"@attribute {name!r} real" for name in frame),
        "@data",
        *(
            "{" + ", ".join(f"{n} {x!r}" for n, x in enumerate(row)) + "}"
            for row in frame.to_numpy().tolist()
        ),
    ],
    "Octave": lambda frame: [
        "# Created by Octave 9.2.0",
        *("# name: m", "# type: matrix", f"# rows: {len(frame)}", f"# columns: {frame.shape[1]}"),
        *numbers(frame, " "),
        *("", "", "# name: y", "# type: int32 matrix", "# ndims: 2", f" {len(frame)} 1"),
        *(str(n % 2) for n in range(len(frame))),
    ],
    "whole lines in quotes": lambda frame: ['"' + line.replace('"', '""') + '"' for line in lines(frame)],
    "summaries": with_summaries,
}


@pytest.mark.parametrize("form", INSTRUMENTS)
@settings(max_examples=15)
@given(frame=tables(least=12))
def test_instruments(form, frame):
    content = "\n".join([*INSTRUMENTS[form](frame), ""]).encode()
    guessed = read_table(content, "data")
    for table in guessed, read_table(content, "data", guessed.options):
        np.testing.assert_array_equal(features(table), frame)
        assert form == "Octave" or table.named("feature") == list(frame)
        assert len(table.named("label")) == (form in ("ARFF", "Octave"))


SIDEWAYS = WRITERS | {
    "text": lambda frame, file: frame.to_csv(file, index=False, header=False, sep="\t"),
    "named text": lambda frame, file: frame.to_csv(file),
    "numbered text": lambda frame, file: frame.reset_index(names="gene").to_csv(file),
    "xlsx": lambda frame, file: frame.rename(index={"=1+1": "two"}).to_excel(file),
}


@pytest.mark.parametrize("kind", SIDEWAYS)
@settings(max_examples=6)
@given(frame=tables(least=7))
def test_one_observation_a_column(kind, frame):
    SIDEWAYS[kind](frame.T.add_prefix("s"), file := io.BytesIO())
    first = read_table(file.getvalue(), "data", ReadOptions(transposed=True))
    for table in first, read_table(file.getvalue(), "data", first.options):
        np.testing.assert_allclose(features(table), frame, rtol=1e-15)
        assert kind not in ("named text", "numbered text", "parquet") or table.named("feature") == list(frame)
