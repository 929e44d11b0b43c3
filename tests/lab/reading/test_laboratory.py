"""Files as instruments and laboratories write them."""

import io
import struct
import uuid
import zipfile

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from kpca_lab.reading import ReadOptions, example_table, read_table

X = np.random.default_rng(0).normal(5, 1, (30, 6)).round(3)
ROWS = [",".join(map(str, row)) for row in X]
NAMED = [f"jar{n},{row}" for n, row in enumerate(ROWS)]
HEAD = "name,a,b,c,d,e,f"


def read(*lines, **options):
    return read_table("".join(f"{line}\n" for line in lines).encode(), "data", ReadOptions(**options))


def features(table):
    return table.frame[table.named("feature")].to_numpy()


def kinds(table):
    return [note.kind for note in table.notes]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *(("cp1252", name) for name in ("año", "Größe", "espèce", "É", "price €", "t (°C)")),
        ("cp1251", "Длина листа"),
        ("cp1250", "długość szerokość gęstość"),
        ("cp1250", "šířka a výška řádku"),
        ("cp1254", "ağırlık ve yükseklik"),
        ("cp874", "ความสูงของต้นไม้"),
        ("shift_jis", "身長と体重"),
        *((form, "€ Ñ λ") for form in ("utf-8", "utf-8-sig", "utf-16")),
    ],
)
@pytest.mark.parametrize("rows", [3, 3000])
def test_encodings(encoding, name, rows):
    content = (f"{name},b\n" + "1.5,2\n2.5,7\n0.5,1\n" * (rows // 3)).encode(encoding)
    table = read_table(content, "data")
    assert list(table.frame) == [name, "b"]
    assert content.decode(table.options.encoding).lstrip("\ufeff").startswith(name)
    assert ("encoding" in kinds(table)) == (not encoding.startswith("utf-8"))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32", "cp1252"])
def test_what_a_browser_cannot_guess_is_named_and_opens_once_it_is_stated(encoding):
    content = "µg,b\n1.5,2\n2.5,7\n0.5,1\n".encode(encoding)
    try:
        told = " ".join(read_table(content, "data").notes)
    except ValueError as error:
        told = str(error)
    assert "--encoding" in told
    assert read_table(content, "data", ReadOptions(encoding=encoding)).names == ["µg", "b"]


@pytest.mark.parametrize("shift", range(4))
def test_a_large_chinese_file_opens_wherever_its_characters_fall(shift):
    text = "a" * shift + "长度,类别\n" + "1.5,红色的苹果\n2,绿色的香蕉\n" * 4000
    assert read_table(text.encode("gbk"), "data").frame["类别"].iloc[-1] == "绿色的香蕉"


def test_a_late_accent_and_an_encoding_that_is_given():
    content = ("a,b\n" + "1.5,x\n2,y\n" * 20_000 + "3,café\n").encode("cp1252")
    assert read_table(content, "data").frame["b"].iloc[-1] == "café"
    assert read_table(content, "data", ReadOptions(encoding="cp1251")).frame["b"].iloc[-1] == "cafй"


@pytest.mark.parametrize(
    "headings",
    [
        [",700,710,720,730,740,750", ",14285.71,14084.51,13888.89,13698.63,13513.51,13333.33"],
        [HEAD, "nm,700.5,710.5,720.5,730.5,740.5,750.5"],
        ["energy,4.0,4.4,4.8,5.2,5.6,6.0"],
        [HEAD, "-,C,C,C,mm,mm,mm", "-,Avg,Avg,Avg,Tot,Tot,Tot"],
    ],
)
def test_heading_rows_are_no_observations(headings):
    table = read(*headings, *NAMED)
    assert_array_equal(features(table), X)
    assert table.named("feature") == headings[0].split(",")[1:]


def test_sample_numbers_between_flags_either_way_up():
    counts = (100 * X[:, :4]).astype(int)
    rows = [f"p{n}," + ",".join(f"{x},{'AP'[x % 2]}" for x in row) for n, row in enumerate(counts)]
    head = "probe,11,call,12,call,15,call,13,call"
    assert read(head, *rows).named("feature") == ["11", "12", "15", "13"]
    assert_array_equal(features(read(head, *rows, transposed=True)), counts.T)


def test_a_table_on_its_side_is_pointed_out_and_keeps_its_row_of_classes():
    spectra = [f"{400 + 2 * n},{row}" for n, row in enumerate(ROWS)]
    for lines in (["Wavelength (nm),a,b,c,d,e,f", *spectra], spectra, ["gene_id,a,b,c,d,e,f", *NAMED]):
        assert "looks_transposed" in kinds(read(*lines))
        assert "looks_transposed" not in kinds(read(*lines, transposed=False))
        assert_array_equal(features(read(*lines, transposed=True)), X.T)
    assert "looks_transposed" not in kinds(read("time,a,b,c,d,e,f", *spectra))
    table = read("gene,a,b,c,d,e,f", "class,ill,ill,well,ill,well,well", *NAMED, transposed=True)
    assert_array_equal(features(table), X.T)
    assert table.frame[table.named("label")[0]].tolist() == ["ill", "ill", "well", "ill", "well", "well"]


@pytest.mark.parametrize("pattern", ["sll", "l", "sLL"])
def test_the_header_sets_the_width(pattern):
    towns = {"s": "Salem", "l": "Portland, OR", "L": "Portland, OR, USA"}
    rows = [f"{a},{towns[pattern[n % len(pattern)]]},{b}" for n, (a, b, *_) in enumerate(X)]
    with pytest.raises(ValueError, match=f"Line {2 + pattern.count('s')}, .* not 3"):
        read("a,town,b", *rows)


def test_repeated_summaries_go_if_their_numbers_agree_and_a_grade_called_average_stays():
    lines = [HEAD]
    for part in np.split(np.arange(30), 3):
        lines += [*(NAMED[n] for n in part), "Mean," + ",".join(map(str, X[part].mean(axis=0).round(3)))]
    assert_array_equal(features(read(*lines)), X)
    for names in (["good", "average", "poor"], ["good"] * 9 + ["average"] + ["poor"] * 20, ["N", "SE", "W"]):
        assert len(read(HEAD, *(f"{names[n % len(names)]},{row}" for n, row in enumerate(ROWS))).frame) == 30


def test_a_percentage_in_brackets():
    assert_allclose(read("a,b", "(12.3%),1", "12.3%,5", "(4)%,2").frame["a"], [-0.123, 0.123, -0.04])


def test_a_square_symmetric_table_is_recognised():
    for kind, matrix in (("gram", X @ X.T), ("distance", cdist(X, X))):
        table = read(pd.DataFrame(matrix).add_prefix("s").to_csv(float_format="%.6g"))
        assert [note.fields for note in table.notes if note.kind == "looks_like_matrix"] == [{"matrix": kind}]
    assert "looks_like_matrix" not in kinds(read(*ROWS[:6]))


def test_parquet_columns_that_are_no_measurements():
    frame = pd.DataFrame({"a": X[:, 0], "wait": pd.to_timedelta(X[:, 1], "s"), "raw": [b"\xff\xfe"] * 30})
    table = pa.Table.from_pandas(frame.assign(month=pd.period_range("2020-01", periods=30, freq="M")))
    table = table.append_column(
        "key", pa.array([uuid.UUID(int=2**127 + n).bytes for n in range(30)], pa.uuid())
    )
    pyarrow.parquet.write_table(table, file := io.BytesIO())
    found = read_table(file.getvalue(), "data")
    assert found.named("feature") == ["a"]
    told = {name for note in found.notes if note.kind == "left_out" for name in note.fields["columns"]}
    assert told == {"wait", "raw", "month", "key"}


@pytest.mark.parametrize("version", [b"7.3", b"7.0"])
def test_an_hdf5_mat_keeps_its_cell_array_of_labels(version):
    labels, file = ["setosa", "é"] * 15, io.BytesIO()
    with h5py.File(file, "w", userblock_size=512) as mat:
        mat["X"], mat["object"] = X.T, np.ones((6, 1), np.uint32)
        mat["object"].attrs["MATLAB_object_decode"] = 3
        cells = mat.create_dataset("species", (1, 30), h5py.ref_dtype)
        for n, label in enumerate(labels):
            mat[f"#refs#/{n}"] = np.array([list(map(ord, label))], np.uint16).T
            mat[f"#refs#/{n}"].attrs["MATLAB_class"] = np.bytes_("char")
            cells[0, n] = mat[f"#refs#/{n}"].ref
    table = read_table(b"MATLAB " + version + b" MAT-file" + file.getvalue()[19:], "data")
    assert_array_equal(features(table), X)
    assert table.frame["species"].tolist() == labels
    assert "objects_skipped" in kinds(table)


def test_a_big_endian_mat_and_an_npy_of_format_3():
    content = struct.pack(">5i", 1000, 30, 6, 0, 2) + b"X\0" + X.astype(">f8").tobytes("F")
    assert_array_equal(features(read_table(content, "data.mat")), X)
    np.lib.format.write_array(file := io.BytesIO(), np.rec.fromarrays(X.T[:2], names="λ,b"), (3, 0))
    assert read_table(file.getvalue(), "data").frame["λ"].tolist() == X[:, 0].tolist()


@pytest.mark.parametrize("repeated", [("rows", 1), ("columns", 0)])
def test_a_small_ods_that_repeats_itself_is_refused(repeated):
    count = f' table:number-{repeated[0]}-repeated="900000000"'
    row, cell = (count, "") if repeated[1] else ("", count)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml", f'<table:table-row{row}><table:table-cell{cell} office:value-type="float"/>' * 2
        )
    with pytest.raises(ValueError, match="limit"):
        read_table(file.getvalue(), "data")


def test_libsvm_out_of_order_and_with_words_for_labels():
    table = read("up 3:1 1:2", "down 2:5 3:4")
    assert table.frame.to_numpy().tolist() == [[2, 0, 1, "up"], [0, 5, 4, "down"]]


def test_an_option_that_does_not_apply_is_told():
    np.save(file := io.BytesIO(), X)
    options = ReadOptions(separator=";", header=True)
    for table in read_table(file.getvalue(), "data", options), example_table("iris", options):
        assert [note.fields["options"] for note in table.notes if note.kind == "unused_options"] == [
            ["separator", "header"]
        ]
    assert "unused_options" in kinds(read(*ROWS, part="Sheet1"))


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ","), (" ", ".")])
@pytest.mark.parametrize("slip", ["", "# a comment", "Source: our own", "again", "short", "stray"])
def test_a_long_file_is_read_as_a_short_one_is(separator, decimal, slip):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 3)).round(5), columns=list("abc"))
    frame.iloc[7, 1] = np.nan
    lines = frame.to_csv(index=False, sep=separator, decimal=decimal, na_rep="NA").splitlines()
    if slip in ("short", "stray"):
        lines[-1], frame.iloc[-1, 2] = lines[-1].rpartition(separator)[0], np.nan
        lines[-1] += f"{separator}<1" * (slip == "stray" or separator == " ")
    else:
        lines.append(lines[0] if slip == "again" else slip)
    table = read(*lines)
    assert_array_equal(features(table), frame)
    assert (table.options.decimal, table.lines[-1]) == (decimal, 1501)


def test_rows_that_only_sound_like_summaries_or_look_like_an_axis_are_data():
    tight = [",".join(map(str, 7 + row / 1000)) for row in X]
    for names, rows in (
        (["total", "subtotal", "partial"] * 10, ROWS),
        (["good", "average", "poor"] * 10, tight),
        ([*"abcd", "Total", *"efgh", "Max", "Min", *(f"r{n}" for n in range(19))], ROWS),
        (["China", *(f"r{n}" for n in range(29))], ["1135,1262,1337,1411,1420,1425", *ROWS[1:]]),
    ):
        assert len(read(HEAD, *map(",".join, zip(names, rows, strict=True))).frame) == 30


def test_on_its_side_a_table_loses_its_annotations_and_keeps_features_with_unlucky_names():
    names = ["mean", "std", "min", "max", *(f"g{n}" for n in range(26))]
    rows = [
        f"{name},{n + 7},{row},{X[n].sum()}" for n, (name, row) in enumerate(zip(names, ROWS, strict=True))
    ]
    assert_array_equal(features(read("gene,Start,a,b,c,d,e,f,Total", *rows, transposed=True)), X.T)
    spectra = [f"{400 + 2 * n},{row}" for n, row in enumerate(ROWS)]
    for headings in (["Wavelength,a,b,c,d,e,f", "nm" + ",Abs" * 6], ["Wavelength,0.5,0.5,1,1,2,2"]):
        assert_array_equal(features(read(*headings, *spectra, transposed=True)), X.T)
    np.save(file := io.BytesIO(), np.column_stack([400 + 2 * np.arange(30), X]))
    assert_array_equal(features(read_table(file.getvalue(), "data", ReadOptions(transposed=True))), X.T)


def test_an_arff_label_by_its_name_and_octave_fields_by_their_structure():
    declared = [
        "@relation r",
        "@attribute sex {0,1}",
        "@attribute a real",
        "@attribute class numeric",
        "@data",
    ]
    table = read(*declared, "0,1.5,3.5", "1,2.5,1.5,{2}", "1,0.5,2.5")
    assert (table.named("feature"), table.named("label")) == (["sex", "a"], ["class"])
    field = ["# type: scalar struct", "# ndims: 2", " 1 1", "# length: 1", "# name: X", "# type: matrix"]
    lines = [
        ["# name: " + name, *field, f"# rows: {rows}", "# columns: 2", *["1 2", "3 5"] * (rows // 2)]
        for name, rows in (("train", 8), ("test", 2))
    ]
    assert read(*lines[0], *lines[1]).parts == ("train.X", "test.X")


@pytest.mark.parametrize("name", ["Sample {}", "otu{};size=3"])
def test_a_triangle_s_names_may_hold_digits_and_marks(name):
    rows = [f"{name.format(i):10} " + " ".join(f"{i - j}.5" for j in range(i)) for i in range(5)]
    frame = read_table("\n".join(["5", *rows, ""]).encode(), "a.dist").frame
    assert frame.iloc[:, 0].tolist() == [name.format(i) for i in range(5)]
    assert frame.iloc[3, 1:].tolist() == [3.5, 2.5, 1.5, 0, 1.5]
