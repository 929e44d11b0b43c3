"""Write the saved files with an unpacked copy of the release: `python record.py FOLDER COMMIT`."""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import os
import pickle
import pkgutil
import re
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

RELEASE = Path(sys.argv[1]).resolve()
sys.path[:0] = [str(RELEASE), str(Path(__file__).resolve().parents[1])]
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402

from released import cases  # noqa: E402
from released.comparing import parameters, plain  # noqa: E402

SAVED = cases.SAVED.with_name(sys.argv[2])
IS_FIRST = SAVED == cases.SAVED

# What the manual names in its prose, and not in an import.
IN_PROSE = {
    "kpca_core": ["__version__"],
    "kpca_core.bounds": ["theorem3", "theorem4"],
    "kpca_core.canonical.permutation": ["permutation_test"],
    "kpca_core.densities": ["DENSITIES", "named_density"],
    "kpca_lab.cli": ["COMMANDS", "main"],
    "kpca_lab.progress": ["terminal_progress"],
    "kpca_lab.hosting.scheduling": ["page_progress"],
}

# The pages write a value in one form. Each here has another, so a page that ignored it would be seen.
_SAMPLE = "b=2.50&variance=.5&m=40.0&delta=.1&components=11.0&held_out=100.0&seed=7.0"
_OTHER = f"{_SAMPLE}&kernel=Polynomial&degree=3.0&density=Uniform&centered=1"
_WINDOW = f"{_SAMPLE}&kernel=Window&aspect=3.0&dimension=2.0"
_FIT = "kernel=Polynomial&degree=3.0&width=2.0&standardize=0&seed=7.0"
_JUDGED = f"table=iris&{_FIT}&reg=.01&cv=1&held_out_share=.4&retuned=1"
_SIMULATED = {
    "spectrum": "deep=1&rounding=1&band=0&intervals=1&pin=m:30,kernel:laplacian,b:2,centered:1",
    "residuals": "deep=1&linear=1&paper_only=1&pin=m:30,held_out:100,density:uniform",
    "tail": "eigenfunction=3.0",
    "shortfall": "guarantees=3.0",
    "bias": "summed=2.0&draws=10.0",
    "capture": "k=2.0",
    "sample_size": "k=2.0&target=50.0&to_limit=1",
    "coverage": "samples=20.0",
    "lessons": "lesson=paper&step=2&eigenfunction=3.0",
}
_YOURS = "table=iris&centered=1&delta=.1&seed=7.0&components=4.0&b=.5&keep=.8&standardize=0&retuned=1"
LINKS = [
    *((page, f"{sample}&{own}") for page, own in _SIMULATED.items() for sample in (_OTHER, _WINDOW)),
    ("lessons", "lesson=statistics&step=2&prior=80.0&class=2.0&width=2.0&reg=.01&seed=7.0"),
    ("classes", f"{_JUDGED}&label=+5&class=2.0&prior=40.0"),
    ("relation", f"{_JUDGED}&first=+1,3&second=+4&level=.1"),
    ("response", f"{_JUDGED}&response=+2&directions=2.0&slices=4.0"),
    ("classes", "table=iris&held_out_share=.05"),
    ("classes", "table=iris&held_out_share=.9"),
    ("normality", f"table=iris&{_FIT}&drawn=Components&projection=2.0&rows=30.0"),
    (
        "space",
        "table=iris&along=+2&response=+3&bump_shape=Laplacian&bumps=5.0&bump_width=.5&penalty=.1"
        "&probe=60.0&eigenfunction=3.0",
    ),
    ("your_data", f"{_YOURS}&kernel=Polynomial&degree=3.0&held_out_share=.95&view=Spectrum"),
    ("your_data", f"{_YOURS}&kernel=Window&aspect=3.0&held_out_share=.4&view=Scores"),
    ("your_data", "table=wine&components=3.0&held_out_share=.03"),
    *(
        ("your_data", f"table=iris&components=3.0&view={view}")
        for view in ("Stability", "Learning-curve", "Bandwidths", "Other-tools", "Downloads")
    ),
]

OWN_LESSON = """
[[step]]
title = "Three irises"
plot = "classes"
table = "iris"
sidebar = ["prior", "class", "width"]
question = "Does KFDA tell them apart?"
choices = ["Yes", "No"]
answer = "A"
explanation = "It errs {misses()} and {false_alarms()} times, at {fitted_width()} and {fitted_reg()}."
claims = ["held_out_score() > 0.6", "linear_held_out_score() > 0.6", "linear_training_score() > 0.6"]
[step.controls]
class = 2
prior = 40
cv = true
width = 2
reg = 0.01
kernel = "polynomial"
degree = 3
standardize = false
held_out_share = 0.4
seed = 3

[[step]]
title = "Petals"
plot = "response"
table = "iris"
response = "RESPONSE"
controls = { directions = 2, slices = 5 }
question = "Can the others predict it?"
choices = ["Yes", "No"]
answer = "A"
explanation = "R² is {held_out_score()}."

[[step]]
title = "A strict level"
plot = "relation"
table = "iris"
controls = { level = 0.01 }
question = "Are the halves related?"
choices = ["Yes", "No"]
answer = "A"
explanation = "The p-values are {p_value()} and {linear_p_value()}."

[[step]]
title = "Every quantity"
plot = "bounds"
question = "Is Theorem 6 above the truth?"
choices = ["Yes", "No", "Only at small k"]
answer = "A"
explanation = '''
{process_eigenvalue(2)} {gram_eigenvalue(2)} {ratio(2)} {parting_k(components=30, dimension=1)}
{process_tail(2)} {train_residual(2)} {held_out_residual(2)} {expected_residual(2)}
{theorem6(2)} {theorem7(2)}

{complexity_term(2)} {confidence_term(2)} {refined_bound(2)} {split_bound(2)} {held_out_bound(2)}
{process_tail_lower(2)} {beyond_sample(2, dimension=1)}'''
claims = ["theorem6(2) > expected_residual(2) > process_tail(2) > 0", "rounding_error(2) < 0.001"]
[step.controls]
kernel = "window"
density = "normal"
dimension = 2
degree = 3
aspect = 1.5
b = 2
variance = 0.5
m = 40
delta = 0.1
components = 6
held_out = 100
seed = 3
centered = false
eigenfunction = 2
"""


def write(name, text):
    (SAVED / name).parent.mkdir(parents=True, exist_ok=True)
    (SAVED / name).write_text(text, encoding="utf-8")


def write_json(name, entries):
    """One entry to a line, which is short and can still be searched."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items())
    write(name, "{\n" + ",\n".join(lines) + "\n}\n")


def record_commands():
    random = np.random.default_rng(0)
    for name, count in (("first.csv", 50), ("second.csv", 24)):
        rows = [
            f"{x:.3f},{y:.3f},{x * x + e / 4:.3f},{'ab'[int(x + e > 0)]}\n"
            for x, y, e in random.normal(size=(count, 3))
        ]
        write(f"tables/{name}", "".join(["x,y,z,kind\n", *rows]))
        shutil.copy(SAVED / "tables" / name, name)
    for name, line in cases.PRINTED.items():
        write(f"printed/{name}", cases.printed(line))
    cases.printed(cases.MAT)
    shutil.copy("kernel-data.mat", SAVED / "printed")
    listing = {}
    for name, line in cases.FOLDERS.items():
        cases.printed(f"{line} --output {name}")
        listing[name] = sorted(path.name for path in Path(name).iterdir())
        write(f"folders/{name}/reproduce.py.txt", Path(name, "reproduce.py").read_text(encoding="utf-8"))
        for file in listing[name]:
            if name.endswith("-two-files") and file.endswith((".csv", ".json")):
                shutil.copy(Path(name, file), SAVED / "folders" / name)
    write_json("folders/files.json", listing)


def record_flags():
    from kpca_lab.cli import COMMANDS

    def takes(parser, words):
        try:
            parser.parse_args(words)
        except (argparse.ArgumentError, ValueError):
            return False
        return True

    uses = {}
    for name, command in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
        command.add_arguments(parser)
        uses[name] = []
        for action in parser._actions:
            listed = re.search(r"one of ([\w, -]+)", action.help or "")
            chosen = action.choices or (listed and listed[1].strip().split(", "))
            usual = {"address": "127.0.0.1", "prior": "a=0.5", "port": "8600"}.get(action.dest)
            for flag in action.option_strings:
                mark = next((text for end, text in _TEXTS.items() if flag.endswith(end)), None)
                values = chosen or [usual or mark or ("0.5" if _is_share(flag) else "2")]
                count = {0: 0, "+": 2}.get(action.nargs, 1)
                for words in ([flag, *[value] * count] for value in values):
                    assert takes(parser, words), words
                    uses[name].append(words)
    write_json("flags.json", uses)


_TEXTS = {"separator": ";", "decimal": ",", "thousands": ".", "encoding": "cp1252", "-file-format": "text"}


def _is_share(flag):
    return flag.endswith(("delta", "keep", "share", "level", "tolerance", "reg"))


def record_interface():
    manual = "\n".join(
        path.read_text(encoding="utf-8") for path in [RELEASE / "README.md", *RELEASE.glob("docs/*.md")]
    )
    scripts = "\n".join(path.read_text(encoding="utf-8") for path in SAVED.glob("folders/*/*.py.txt"))
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", manual, re.DOTALL))
    words = set(re.findall(r"\w+", f"{code} {scripts}"))

    offered = {(module, name) for module, names in IN_PROSE.items() for name in names}
    for module, names in re.findall(r"^from (kpca_\S+) import (.+)$", f"{manual}\n{scripts}", re.MULTILINE):
        offered |= {(module, name.strip()) for name in names.split(",")}
    for package in ("kpca_core", "kpca_lab"):
        inside = pkgutil.walk_packages([str(RELEASE / package)], f"{package}.")
        for module in [package, *(found.name for found in inside if not found.name.endswith("__main__"))]:
            offered |= {(module, name) for name in getattr(importlib.import_module(module), "__all__", ())}

    def members(value):
        """A class's methods take `self`, whose name is nobody's business."""
        if type(value).__module__.startswith(("numpy", "pandas")):
            return {}
        found = {*dir(value), *getattr(value, "__dataclass_fields__", ())} & words
        return {
            name: parameters(member) if inspect.isroutine(member := getattr(value, name, None)) else None
            for name in sorted(found - set(dir(tuple) if isinstance(value, tuple) else ()))
            if not name.startswith("_")
        }

    entries, names = {}, {}
    for module, name in sorted(offered):
        value = names[name] = getattr(importlib.import_module(module), name, None) or importlib.import_module(
            f"{module}.{name}"
        )
        entry = entries[f"{module}:{name}"] = {}
        if inspect.isclass(value):
            entry["members"] = members(value)
        if inspect.isclass(value) or inspect.isfunction(value):
            entry["parameters"] = parameters(value)
        elif isinstance(value, Mapping | tuple):
            entry["holds"] = [item for item in value if isinstance(item, str)]
        elif isinstance(value, int):
            entry["value"] = value
    entries |= {name: {"members": members(value)} for name, value in cases.results(names).items()}
    write_json("interface.json", entries)


def record_estimators():
    from sklearn.metrics.pairwise import rbf_kernel

    from kpca_core import FunctionKernel, GaussianKernel
    from kpca_core.estimators import KernelCCA, KernelFDA, KernelFeatures, KernelPCA, KernelSIR, Search
    from kpca_core.kernels import KERNELS, named_kernel
    from kpca_core.rkhs import NormalizedKernel
    from kpca_core.solvers import SOLVERS

    random = np.random.default_rng(1)
    line, plane = random.uniform(0.1, 2, (24, 1)), random.uniform(0.1, 2, (24, 2))
    many = random.uniform(0.1, 2, (3_000, 1))
    kernels = {name: named_kernel(name) for name in KERNELS}
    fits = {
        f"KernelPCA-{name}-{solver}-{'centred' if centered else 'uncentred'}": (
            KernelPCA(3, kernel, solver=solver, centered=centered),
            line,
        )
        for name, kernel in kernels.items()
        for solver in SOLVERS
        for centered in (False, True)
    }
    others = {
        "median": None,
        "function": FunctionKernel(rbf_kernel, 1),
        "normalized": NormalizedKernel(GaussianKernel(1), 1),
    }
    for kind in (KernelPCA, KernelFeatures, KernelFDA, KernelCCA, KernelSIR):
        for name, kernel in (kernels | others).items():
            fits[f"{kind.__name__}-{name}"] = kind(kernel=kernel), plane if name == "median" else line
    for kind in (KernelFDA, KernelCCA, KernelSIR):
        fits[f"{kind.__name__}-searched"] = kind(cv=Search(2, (1, 2), (0.01, 0.1))), plane
    for centered in (False, True):
        fits[f"KernelPCA-many-{centered}"] = KernelPCA(3, GaussianKernel(3), centered=centered), many
        fits[f"KernelPCA-tail-{centered}"] = KernelPCA(20, GaussianKernel(1), centered=centered), line
        fits[f"KernelPCA-plane-{centered}"] = KernelPCA(3, solver="deep", centered=centered), plane

    if not IS_FIRST:
        from kpca_core.estimators import KernelNovelty

        fits["KernelNovelty"] = KernelNovelty(3, false_alarms=0.2), plane
        for name in ("cosine", "poly", "rbf"):
            fits[f"KernelPCA-named-{name}"] = KernelPCA(2, name), plane

    def target(estimator, points):
        values = 1 + np.sin(3 * points[:, 0])
        return np.where(values > 1, "up", "down") if isinstance(estimator, KernelFDA) else values

    def keep(name, content):
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))

    recorded = {}
    with tarfile.open(SAVED / "estimators.tar.xz", "w:xz") as archive:
        for name, (estimator, points) in fits.items():
            try:
                estimator.fit(points, target(estimator, points))
            except ValueError as refusal:  # Some solvers take only some kernels.
                sys.stderr.write(f"{name}: {refusal}\n")
                continue
            new = np.array([[0.3, 1.2], [0.8, 0.4], [1.3, 1.7], [1.9, 0.9]])[:, : points.shape[1]]
            given = new, target(estimator, new)
            recorded[name] = plain({"given": given, "outputs": cases.outputs(estimator, *given)})
            keep(f"{name}.pickle", pickle.dumps(estimator))
        keep("outputs.json", json.dumps(recorded).encode())


def record_scripts():
    shutil.copytree(cases.SAVED / "tables", ".", dirs_exist_ok=True)
    for name, line in cases.LATER_FOLDERS.items():
        cases.printed(f"{line} --output {name}")
        write(f"folders/{name}/reproduce.py.txt", Path(name, "reproduce.py").read_text(encoding="utf-8"))


def record_links():
    from urllib.parse import parse_qsl

    from support.pages import visit

    links = {}
    for page, query in LINKS:
        app = visit(page, **dict(parse_qsl(query)))
        assert [box.value for box in (*app.exception, *app.warning)] == [], query
        links[f"{page}?{query}"] = dict(app.query_params)
    write_json("links.json", links)


def record_lessons():
    from kpca_lab.reading import example_table

    # Under their own names, a built-in lesson would stand in for one that failed to load.
    for path in RELEASE.glob("kpca_lab/lessons/built_in/*.toml"):
        write(f"lessons/saved_{path.name}", path.read_text(encoding="utf-8"))
    manual = (RELEASE / "docs/lecturers.md").read_text(encoding="utf-8")
    own = OWN_LESSON.replace("RESPONSE", example_table("iris").frame.columns[2])
    write("lessons/own.toml", "\n".join(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)) + own)


if __name__ == "__main__":
    steps = (record_commands, record_flags, record_interface, record_estimators, record_links, record_lessons)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for step in steps if IS_FIRST else (record_scripts, record_estimators):
            step()
