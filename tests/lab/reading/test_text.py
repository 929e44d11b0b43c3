"""Text as people keep it."""

import numpy as np
import pytest

from kpca_lab.reading import AmbiguousError, ReadOptions, read_table

VALUES = [[1.5, 20], [-2.25, 1300], [4, 7]]
FORMS = {
    "R's write.table": '"a" "b"\n"20010601" 1.5 20\n"20010602" -2.25 1300\n"20010603" 4 7\n',
    "R's write.csv2": '"";"a";"b"\n"7";1,5;20\n"3";-2,25;1300\n"9";4;7\n',
    "R's escaped quotes": '"a","b","c"\n1.5,20,"x \\"y\\", z"\n-2.25,1300,"v"\n4,7,"w"\n',
    "pandas' index": ",a,b\n0,1.5,20\n1,-2.25,1300\n2,4,7\n",
    "NumPy's savetxt": "# made today\n# a b\n1.5e0 2e1\n-2.25 1.3D+03\n4 7\n",
    "aligned": '  a     b  car\n  1.5   20\t"ford pinto"\n-2.25 1300\t"vw"\n  4      7\t"fiat 128"\n',
    "padded titles": "Trial;;\nYear;2024;\n;;\na;b;c\n1,5;20;u\n;;\n-2,25;1.300;v\n4;7;w\nSource: us;;\n",
    "units and total": "n,a,b\n,(kg),(m)\nu,1.5,20\nv,-2.25,1300\nw,4,7\nTotal,3.25,1327\n",
    "dashes for units": "a,b\n-,-\n1.5,20\n-2.25,1300\n4,7\n",
    "comments": "% one\na,b\n1.5,20 # odd\n#9,9\n\n-2.25,1300\n// two\n4,7\n",
    "doubled tabs": "a\tb\n1.5\t20\n-2.25\t\t1300\n4\t7\n",
    "Excel's hint": "sep=|\na|b\n1.5|20\n-2.25|1300\n4|7",
    "trailing separators": "a,b\n1.5,20,\n-2.25,1300,\n4,7,\n",
    "two files joined": "a,b\n1.5,20\na,b\n-2.25,1300\n4,7\n",
    "money": 'a,b\n$1.50,20\n($2.25),"1,300"\n$4.00,7\n',
    "other digits and signs": "a\tb\n１．５\t2000%\n2.25-\t130000%\n+4\t700%\n",
    "spaces after commas": 'a, b, c\n1.5, 20, "u, v"\n−2.25, 1 300, w\n4, 7, x\n',
    "a numbered first column": "#,a,b\n#1,1.5,20\n#2,-2.25,1300\n#3,4,7\n",
    "a Markdown table": "| a | b |\n|---|---|\n| 1.5 | 20 |\n| -2.25 | 1300 |\n| 4 | 7 |\n",
}


def read(text, **options):
    return read_table(text.encode(), "data", ReadOptions(**options))


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    guessed = read(FORMS[form])
    for table in guessed, read_table(FORMS[form].encode(), "data", guessed.options):
        assert table.named("feature") == ["a", "b"]
        assert table.frame[["a", "b"]].to_numpy().tolist() == VALUES


def test_an_ambiguous_comma_is_a_question():
    text = "a\tb\n1,234\t5\n2,500\t6\n"
    with pytest.raises(AmbiguousError, match="1,234") as caught:
        read(text)
    assert (caught.value.option, caught.value.choices) == ("decimal", (".", ","))
    assert list(read(text, decimal=".").frame.a) == list(read(text, thousands=",").frame.a) == [1234, 2500]
    assert list(read(text, decimal=",").frame.a) == [1.234, 2.5]
    likely = read(text.replace("\t", ";"))
    assert list(likely.frame.a) == [1.234, 2.5]
    assert "thousands mark" in likely.notes[0]


def test_one_column():
    assert read('"a"\n"1" 5.5\n"2" 3.5\n"3" 1\n').named("feature") == ["a"]
    assert list(read("a\n1,5\n2,25\n3\n").frame.a) == [1.5, 2.25, 3]


@pytest.mark.parametrize(
    "names", ["0,1,2,3", "400,410,420,430", "2019,2020,2021,2022", "t,1,2,3", "Year 1,2020,2021,2022"]
)
def test_numbers_as_names(names):
    text = f"{names}\n.1,.5,.2,.9\n.3,.1,.7,.4\n.6,.2,.8,.3\n"
    assert list(read(text).frame) == names.split(",")
    assert "read as the header" in read(text).notes[0]
    assert len(read(text, header=False).frame) == 4


@pytest.mark.parametrize("first", ["?,?,3", ",,3", "about 5,8.5,0.4", "1,2,3"])
def test_an_odd_first_row_is_still_data(first):
    assert len(read(f"{first}\n4,1,6\n2,8,1\n5,3,3\n7,7,2\n6,1,1\n").frame) == 6


def test_a_sparse_last_row_is_still_data():
    assert len(read("n,a,b\nu,1,2\nv,3,5\nw,4,4\nx,,\n").frame) == 4


def test_a_minus_sign_may_be_a_class():
    table = read("1.5,+\n-,-\n2.5,+\n4,-\n3,?\n")
    assert [column.missing for column in table.columns] == [1, 1]
    assert list(table.frame.x2[:4]) == ["+", "-", "+", "-"]


def test_repeated_names_and_stray_text():
    table = read("a,a,a_2\n1,2,3\n2,<0.5,1\n5,1,-999.0\n3,7,2\n", missing=("-999",))
    assert list(table.frame) == ["a", "a_3", "a_2"]
    assert [(column.missing, column.mean) for column in table.columns] == [(0, 2.75), (1, 10 / 3), (1, 2)]
    assert any("“<0.5”, first in row 2" in note for note in table.notes)


def test_skip_rows_overrules_the_guess():
    table = read("a,b\n1,2\nc,d\n5,6\n8,7\n", skip_rows=2)
    assert table.frame.to_dict("list") == {"c": [5, 8], "d": [6, 7]}


def test_libsvm_with_comments_and_queries():
    table = read("# ranks\n2 qid:1 1:0.5 3:2 # doc a\n0 qid:1\n1 qid:2 2:-1 3:4\n")
    np.testing.assert_array_equal(table.frame[table.named("feature")], [[0.5, 0, 2], [0, 0, 0], [0, -1, 4]])
    assert list(table.frame[table.named("label")[0]]) == [2, 0, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\nc,d\ne,f\n", "all text"),
        ("\0\1\2\3" * 9 + "\0\0", "binary"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "Line 4.*truncated"),
        ('a,b\n1,u\n2,v\n3,"w', "line 4 is never closed"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3.* 3 fields, not 2"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "Line 3.*write NA"),
        ("1 1:2 2:3\n0 1:4 2:", "Line 2 is truncated"),
        ('{"a": [1, 2]}', "JSON"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)
