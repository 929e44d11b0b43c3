"""A Python script that repeats an analysis from the same files, and checks that it gets the same numbers."""

from collections.abc import Hashable, Mapping, Sequence

from kpca_core import __version__
from kpca_lab.analysis import Analysis
from kpca_lab.analysis.choices import OF_ANALYSIS, keywords_of
from kpca_lab.analysis.split import Split
from kpca_lab.reading import ReadOptions
from kpca_lab.reading.examples import is_example

_RECORDED = 5  # rows of the table

# The user's text enters only as the `repr` of a value, never in a comment or in the docstring.
_TEMPLATE = '''\
"""Repeats an analysis made with Kernel PCA Lab {version}. It needs the package kpca-lab.

Run it with Python. If the data have moved, give each file's path as an argument, in the order used below.
"""

{imports}

import numpy as np

from kpca_lab.analysis import Choices, analyze_table
from kpca_lab.analysis.words import verdict_words
from kpca_lab.export import table_text
from kpca_lab.reading import {readers}
{finder}

{reading}
choices = Choices(
{choices}
)
analysis = analyze_table(data, choices{second})

# Also there: analysis.scores(), .stability(), .learning_curve() and .bandwidth_scan().
print(table_text(analysis.table))
print(*verdict_words(analysis), sep="\\n")

recorded = {{
{recorded}
}}
same = analysis.verdict.certified {certified} and all(
    np.allclose(analysis.table[name].iloc[: len(values)], values, rtol=1e-4, atol=0)
    for name, values in recorded.items()
)
if not same:
    sys.exit("These numbers differ from those recorded. Has a setting or a package's version changed?")
print("The verdict and the leading numbers match those recorded.")
'''

_FINDER = '''

def checked(position, name, sha256):
    """A data file's path: the argument at `position`, or else `name`, here or beside this script."""
    places = [Path(name), Path(Path(name).name), Path(__file__).parent / Path(name).name]
    path = next(filter(Path.is_file, map(Path, sys.argv[position : position + 1] or places)), None)
    if path is None:
        sys.exit(f"Cannot find {name}: give its path as argument {position}.")
    if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        sys.exit(f"{path} is not the file that was analyzed: its SHA-256 differs.")
    return path
'''


def script(
    analysis: Analysis,
    options: ReadOptions | None = None,
    held_out_options: ReadOptions | None = None,
    *,
    paths: Sequence[str] = (),
) -> str:
    """The script's text. The options are those with which the two tables were read.

    `paths` are where the files are, in order. Without them, the script looks for the tables' names. A
    built-in example needs no file.
    """
    leading = analysis.table[["gram_eigenvalue", "train_residual", "held_out_residual"]].head(_RECORDED)
    known = {name: values[values.notna().cummin()].tolist() for name, values in leading.items()}
    return _TEMPLATE.format(
        **script_parts(
            analysis.split,
            keywords_of(analysis.choices, OF_ANALYSIS),
            known,
            (options, held_out_options),
            paths,
        ),
        certified=f"== {analysis.verdict.certified}" if analysis.verdict.certified else "is None",
    )


def script_parts(
    split: Split,
    choices: Mapping[str, object],
    recorded: Mapping[Hashable, Sequence[float]],
    options: Sequence[ReadOptions | None],
    paths: Sequence[str],
) -> dict[str, str]:
    """What fills any script's template: how it finds and reads its tables, its choices, and its record."""
    data, second = split.train.table, split.held_out.table
    first_options, second_options, *_ = *options, None, None
    example = data.name if is_example(data) else None
    files = [] if example else [("data", data, first_options)]
    if second is not data:
        files.append(("held_out", second, second_options))
    reading = [f"data = example_table({example!r}, {first_options or ReadOptions()!r})"] if example else []
    for position, (variable, table, how) in enumerate(files, start=1):
        path = paths[position - 1] if paths else table.name
        found = f"checked({position}, {path!r}, {table.sha256!r})"
        reading.append(f"{variable} = read_file(\n    {found},\n    {how or ReadOptions()!r},\n)")
    return {
        "version": __version__,
        "imports": "import hashlib\nimport sys\nfrom pathlib import Path" if files else "import sys",
        "readers": ", ".join(
            ["ReadOptions", *["example_table"] * bool(example), *["read_file"] * bool(files)]
        ),
        "finder": _FINDER if files else "",
        "reading": "\n".join(reading),
        "choices": keywords(choices),
        "second": "" if second is data else ", held_out=held_out",
        "recorded": "\n".join(
            f"    {name!r}: [{', '.join(f'{value:.8g}' for value in values)}],"
            for name, values in recorded.items()
        ),
    }


def keywords(arguments: Mapping[str, object]) -> str:
    """A call's keyword arguments, one to a line."""
    return "\n".join(f"    {name}={value!r}," for name, value in arguments.items())
