"""Files in the forms that other programs write."""

import io
import struct

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from kpca_lab.analysis import Choices, explore_table
from kpca_lab.reading import Limits, ReadOptions, read_table

POINTS = np.random.default_rng(0).normal(size=(12, 3)).round(3)
FRAME = pd.DataFrame(POINTS, columns=[*"abc"])
DISTANCES = squareform(pdist(POINTS))


def read(text, **options):
    return read_table(text.encode(), "data", ReadOptions(**options))


def kinds(table):
    return [note.kind for note in table.notes]


@pytest.mark.parametrize(("separator", "decimal"), [(";", "."), (";", ","), ("\t", ","), (",", ".")])
def test_a_wide_file_is_not_split_at_the_spaces_in_its_names(separator, decimal):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 700)).round(4)).add_prefix("band no ")
    frame.insert(0, "Jar name (full)", [f"{n}% oil (A) b" for n in range(30)])
    table = read(frame.to_csv(index=False, sep=separator, decimal=decimal))
    np.testing.assert_array_equal(table.frame[table.named("feature")], frame.iloc[:, 1:])


def triangle(between, diagonal=0, name="S{}"):
    rows = (
        between.join([name.format(i), *map(str, row[: i + diagonal])])
        for i, row in enumerate(DISTANCES.round(8))
    )
    return "\n".join(["   12", *rows, ""])


@pytest.mark.parametrize(
    "text",
    [
        triangle("\t"),
        triangle("\t", diagonal=1),
        triangle("  ", name="Mus sp{}").replace("sp0", "minor").replace("sp11  ", "sp11\n  "),
        pd.DataFrame(np.where(np.tri(12, k=-1), DISTANCES, np.nan)).add_prefix("S").to_csv(),
        pd.DataFrame(np.where(np.tri(12).T, DISTANCES, np.nan)).add_prefix("S").to_csv(),
        pd.DataFrame(DISTANCES + 1e-8 * np.tri(12, k=-1)).add_prefix("S").to_csv(),
    ],
)
def test_a_triangle_or_a_nearly_symmetric_matrix_gives_classical_scaling(text):
    table = read(text)
    found = explore_table(table, Choices(matrix="distance")).table["gram_eigenvalue"][:3]
    np.testing.assert_allclose(found, np.linalg.eigvalsh(np.cov(POINTS.T, bias=True))[::-1], rtol=1e-6)
    assert not table.frame.isna().any(axis=None)


def test_a_triangle_that_is_cut_short_is_refused():
    with pytest.raises(ValueError, match="promises 12 rows of distances, and there are 11"):
        read(triangle("\t").rsplit("S11")[0])


@pytest.mark.parametrize("types", ["d,c,c,c", "oak elm,continuous,continuous,continuous"])
def test_orange_s_types_and_roles_are_followed(types):
    rows = FRAME.assign(kind=["oak", "elm"] * 6)[["kind", *"abc"]].to_csv(index=False, header=False)
    table = read(f"kind,a,b,c\n{types}\nclass,,,meta\n{rows}")
    assert (table.named("label"), table.named("feature")) == (["kind"], ["a", "b"])
    assert (kinds(table).count("typed_header"), table.frame["a"].tolist()) == (1, FRAME["a"].tolist())


def test_arff_comments_are_weka_s():
    head = "@relation r\n@attribute s {#a,'5%'}\n@attribute x real % cm\n@attribute class {p,q}\n@data\n"
    table = read(head + "#a,1.5,p % it's checked\n% a remark, 2, q\n'5%',2.5,q\n#a,3.5,q%\n")
    assert table.frame.to_numpy().tolist() == [["#a", 1.5, "p"], ["5%", 2.5, "q"], ["#a", 3.5, "q"]]
    with pytest.raises(ValueError, match="relational attribute"):
        read(head.replace("x real", "bag relational\n@attribute x real\n@end bag") + "#a,'1\\n2',p\n")


@pytest.mark.parametrize("version", [114, 118])
def test_stata(version):
    frame = FRAME.assign(
        sex=np.int8([1, 2] * 6), score=np.int8([0, 5, 3] * 4), town="Ys", gap=[np.nan] + [1.5] * 11
    )
    labels = {"sex": {1: "male", 2: "female"}, "score": {0: "none"}}
    frame.to_stata(file := io.BytesIO(), write_index=False, version=version, value_labels=labels)
    found = read_table(file.getvalue(), "data").frame.reset_index(drop=True)
    pd.testing.assert_frame_equal(found, frame.assign(sex=["male", "female"] * 6), check_dtype=False)


def test_a_sas_transport_file():
    def card(text):
        return text.ljust(80).encode()

    def heading(name, rest="0" * 30):
        return card(f"HEADER RECORD*******{name:<8}HEADER RECORD!!!!!!!{rest}")

    def ibm(x):  # For 1/16 ≤ x < 1, the exponent of 16 is 0.
        return b"\x40" + int(x * 2**56).to_bytes(7) if x else bytes(8)

    stamp, rows = "01JAN30:00:00:00", [[0.5, 0.25], [0, 0.75], [0.125, 0.5], [0.375, 0.25], [0.5, 0.625]]
    fields = (
        struct.pack(">hhhh8s68xl52x", 1, 0, 8, at + 1, name, 8 * at)
        for at, name in enumerate([b"A       ", b"B       "])
    )
    content = b"".join(
        [
            *(heading("LIBRARY"), card(f"{'SAS     SAS     SASLIB  9.4     Linux':<64}{stamp}"), card(stamp)),
            *(heading("MEMBER", "0" * 17 + "1600000000140"), heading("DSCRPTR")),
            *(card(f"{'SAS     TRIAL   SASDATA 9.4     Linux':<64}{stamp}"), card(stamp)),
            *(heading("NAMESTR", "0000000002" + "0" * 20), b"".join(fields).ljust(320), heading("OBS")),
            *(ibm(x) for row in rows for x in row),
        ]
    )
    table = read_table(content, "data")
    assert (table.names, table.frame.to_numpy().tolist()) == (["A", "B"], rows)


def test_spss_is_named_with_the_way_out():
    with pytest.raises(ValueError, match=r"SPSS's format.*Save the table as CSV"):
        read_table(b"$FL2@(#) IBM SPSS STATISTICS" + bytes(200), "data.sav")


def test_a_table_of_markers_gets_the_hint_and_a_refusal_has_the_true_count():
    text = "name,s1,s2,s3\n" + "".join(f"rs{n},{n % 3},{n % 2},{n % 7}\n" for n in range(1000))
    assert "looks_transposed" in kinds(read(text))
    assert Limits().columns >= 60_000
    for options, limits, words in (
        ({}, {"rows": 500}, "rows"),
        ({"transposed": True}, {"columns": 500}, "columns"),
    ):
        with pytest.raises(ValueError, match=f"has 1,000 {words}"):
            read_table(text.encode(), "data", ReadOptions(**options), Limits(**limits))
