"""Any result, in every form that it leaves in: printed, JSON, a report, figures, a script."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from textwrap import fill
from typing import Any, ClassVar, Generic, TypeVar

import plotly.graph_objects as go
from pandas import DataFrame

from kpca_core import __version__
from kpca_core.common import Note, Progress, silent
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Analysis, Choices
from kpca_lab.analysis.split import Split
from kpca_lab.export import UNKNOWN, printable, settings_text, strict_json, table_csv
from kpca_lab.methods import Comparison
from kpca_lab.reading import EXAMPLES, ReadOptions, Table
from kpca_lab.takeaway.tables import reading_frame, spreadsheet_csv
from kpca_lab.takeaway.templates import Script, template
from kpca_lab.topics import Section
from kpca_lab.uses import Model, Monitor, model_bytes

_MAY_BE_IDLE = ("kernel", "b", "width", "degree", "aspect", "held_out_share")
R = TypeVar("R")
OfTable = TypeVar("OfTable", bound="Analysis | Comparison | Monitor")


@dataclass(frozen=True, eq=False)
class Export(ABC, Generic[R]):
    """Writes each file when it is asked for. A subclass says what is particular to its kind of result.

    `options` are those with which any tables were read, and `paths` are where the script is to look for them.
    """

    json_name: ClassVar[str]
    index: ClassVar[str]  # What the rows of the result's table are.

    result: R
    options: Sequence[ReadOptions | None] = ()
    paths: Sequence[str] = ()
    more_notes: Sequence[str] = ()
    progress: Progress = silent
    _svgs: dict[str, str] = field(default_factory=dict, init=False)

    @property
    @abstractmethod
    def table(self) -> DataFrame:
        """The main numbers."""

    @property
    def warnings(self) -> Sequence[str]:
        """What puts them in doubt."""
        return ()

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """The choices as they took effect. Unused ones are None."""

    @abstractmethod
    def verdict(self) -> Sequence[str]:
        """The answer, and what backs it."""

    @abstractmethod
    def sections(self) -> Iterator[Section]:
        """What the report shows after its verdict, as the page does. Each is computed when it is reached."""

    @abstractmethod
    def _appendix(self) -> Iterable[Section]:
        """What follows those in the report. It has no plots."""

    @abstractmethod
    def json(self) -> str:
        """For programs."""

    @abstractmethod
    def _tables(self) -> Mapping[str, DataFrame]:
        """Those that not every result has, by the stem of their file."""

    @abstractmethod
    def _source(self) -> tuple[str, str, str]:
        """The report's title, the name of the data, and a line on it."""

    @abstractmethod
    def _script(self) -> Script:
        """What the script does once it has its data."""

    @cached_property
    def _sections(self) -> list[Section]:
        return list(self.sections())

    @property
    def figures(self) -> dict[str, go.Figure]:
        """By the stem of their file."""
        return {plot.name: plot.figure for section in self._sections for plot in section.plots}

    def names(self) -> list[str]:
        """The files that this result has."""
        tables = (f"{stem}.csv" for stem in ("table", *self._tables()))
        return ["report.html", "reproduce.py", self.json_name, *tables, *(f"{s}.svg" for s in self.figures)]

    def texts(self) -> dict[str, str]:
        """Every file, by name."""
        return {name: self.text(name) for name in self.names()}

    def text(self, name: str) -> str:
        """One file."""
        stem, _, ending = name.partition(".")
        if ending != "csv":
            writers = {"html": self.report, "py": self.script, "json": self.json}
            return self.svg(stem) if ending == "svg" else writers[ending]()
        if stem == "table":
            return table_csv(self.table, self.index)
        frame = self._tables()[stem]
        return table_csv(frame) if frame.index.name == "k" else spreadsheet_csv(frame)

    def svg(self, stem: str) -> str:
        """One figure."""
        from kpca_lab.figures.svg import figure_svg  # matplotlib is slow to load.

        if stem not in self._svgs:
            self.progress("Drawing the figures", len(self._svgs) / len(self.figures))
            self._svgs[stem] = figure_svg(self.figures[stem])
        return self._svgs[stem]

    def report(self) -> str:
        """The verdict and its warnings, then the figures, the tables and a record of where they came from."""
        return template("report.html").render(
            dict(zip(("title", "name", "rows"), self._source(), strict=True)),
            verdict=self.verdict(),
            warnings=self.warnings,
            sections=[*self._sections, *self._appendix()],
            svg=self.svg,
        )

    def _numbers(self) -> Section:
        key = f"Rounded. {UNKNOWN} marks a value that could not be resolved."
        return Section(heading="The numbers", tables={key: spaced(self.table.reset_index(names="k"))})

    def script(self) -> str:
        """Python that repeats the work from the same tables, and checks that it gets the same numbers."""
        hows = [how or ReadOptions() for how in (*self.options, None, None, None)]
        read = [(*named, how) for named, how in zip(self._inputs().items(), hows, strict=False)]
        examples = [(variable, table.name, how) for variable, table, how in read if table.is_example]
        files = [
            (variable, self.paths[place] if self.paths else table.name, table.sha256, how)
            for place, (variable, table, how) in enumerate(each for each in read if not each[1].is_example)
        ]
        return template("reproduce.py").render(
            self._script()._asdict(), version=__version__, examples=examples, files=files
        )

    def _inputs(self) -> dict[str, Table]:
        """The tables, by the script's names for them."""
        return {}


class TableExport(Export[OfTable]):
    """The result of work on a user's table."""

    finding_word: ClassVar[str] = "verdict"

    @property
    @abstractmethod
    def title(self) -> str:
        """The question."""

    @property
    def table(self) -> DataFrame:
        return self.result.table

    @abstractmethod
    def _brief(self) -> str:
        """A short table of the verdict's own numbers, for a terminal."""

    def _rest(self) -> list[str]:
        """What else a terminal shows on request, beside the notes and the settings."""
        return []

    @property
    def warnings(self) -> Sequence[str]:
        return self.result.warnings

    @abstractmethod
    def _record(self) -> dict[str, object]:
        """The JSON's `verdict` and `warnings`, and whatever else not every result has."""

    @abstractmethod
    def rows(self) -> DataFrame:
        """Every row's results, in the order of the files."""

    @abstractmethod
    def _model(self, options: ReadOptions | None) -> Model:
        """The fit, for other rows."""

    def use_words(self) -> str:
        """What follows the name of a file that was made from the model."""
        return ""

    def model(self) -> bytes:
        """Its file, with a record of where it came from and how far it was trusted."""
        result = self.result
        about = {
            "data": {"name": result.data.name, "sha256": result.data.sha256},
            "settings": self.settings(),
            "status": result.status,
            "warnings": list(map(str, result.fit_warnings if isinstance(result, Monitor) else self.warnings)),
        }
        return model_bytes(replace(self._model(next(iter(self.options), None)), about=about))

    def notes(self) -> list[str]:
        """Whose data it is, what the reader did to it, and then the fit's notes."""
        told = *reading_notes(self.result.split), *self.result.notes, *self._own_notes()
        return [note for note in dict.fromkeys(told) if note not in self.warnings]

    def _own_notes(self) -> list[str]:
        settings, choices = self.settings(), self.result.choices
        unused = [name for name in _MAY_BE_IDLE if settings.get(name, 0) is None]
        unused += [] if choices.matrix == "gram" else ["pairwise", "radius_squared"]
        idle = [name for name in unused if getattr(choices, name) != getattr(Choices, name)]
        note = Note("unused_choices", f"Given, but of no effect here: {', '.join(idle)}.", names=idle)
        return [note, *self.more_notes] if idle else list(self.more_notes)

    def remarks(self) -> list[str]:
        """What goes with the table when that is printed alone."""
        return [split_words(self.result.split), *self.notes()]

    def names(self) -> list[str]:
        return [*super().names(), "scores.csv", "columns.csv"]

    def text(self, name: str) -> str:
        if name == "scores.csv":
            return spreadsheet_csv(self.rows(), self.progress)
        return (
            spreadsheet_csv(reading_frame(self.result.data)) if name == "columns.csv" else super().text(name)
        )

    def json(self) -> str:
        table, data = self._records(), data_record(self.result.split)
        common = {"settings": self.settings(), "table": table, "notes": self.notes(), "data": data}
        return strict_json(common | self._record())

    def _records(self) -> Sequence[object]:
        return self.table.reset_index(names=self.index).to_dict("records")

    def printed(self, *, everything: bool = False) -> str:
        """The answer, the warnings, a short table, and what was made of the file. Then `everything` else."""
        result, notes = self.result, self.notes()
        of_data = *result.split.reading_notes, *result.split.notes, *result.assumptions.notes
        first = [note for note in (*of_data, *self._own_notes()) if getattr(note, "kind", "") != "example"]
        first = [note for note in dict.fromkeys(first) if note in notes]
        answer = wrapped([*self.verdict(), *(f"Warning: {warning}" for warning in self.warnings)])
        parts = [answer, self._brief(), wrapped([split_words(result.split), *first])]
        if not everything:
            return "\n".join(filter(None, parts)) + "--all prints the rest.\n"
        roles: dict[str, list[str]] = {}
        for column in result.data.columns if result.split.features else ():
            role = "features" if column.role == "feature" else f"{column.role} ({column.reason})"
            roles.setdefault(role, []).append(column.name)
        parts += [lines(f"{role}: {_some(names)}" for role, names in roles.items()), *self._rest()]
        parts.append(lines([*(note for note in notes if note not in first), settings_text(self.settings())]))
        return "\n".join(filter(None, parts))

    def _appendix(self) -> Iterator[Section]:
        tables, settings = list(self._inputs().values()), self.settings()
        said = [*self.notes(), *dict.fromkeys(f"SHA-256 of {t.name}: {t.sha256}" for t in tables)]
        columns = reading_frame(tables[0]).astype({"mean": "Float64"})
        yield Section([], "", said, "How the file was read, and the fit was made", {"": columns})
        kernel = KERNELS.get(str(settings["kernel"]))
        about = f"Kernel PCA Lab {__version__}." + (f" {kernel.label}: {kernel.formula}." if kernel else "")
        yield Section([], "", [about, settings_text(settings)], "Settings")

    def _inputs(self) -> dict[str, Table]:
        return dict(zip(("data", "held_out"), self.result.split.tables, strict=False))

    def _further_inputs(self) -> str:
        """All but the first, as a call's keyword arguments."""
        return "".join(f", {name}={name}" for name in list(self._inputs())[1:])

    def _source(self) -> tuple[str, str, str]:
        return self.title, self.result.data.name, split_words(self.result.split)


def split_words(split: Split) -> str:
    """How many rows were read, dropped, trained on and held out."""
    data, second = split.train.table, split.held_out.table
    return (
        f"{data.name}: {len(data.frame):,} rows read, {len(data.frame) - split.rows_used:,} dropped, "
        f"{len(split.train.rows):,} for training, and {len(split.held_out.rows):,} held out"
        + ("." if second is data else f" from the {len(second.frame):,} of {second.name}.")
    )


def split_settings(split: Split) -> dict[str, object]:
    """How the rows were held out, as it took effect."""
    return {
        "split": split.kind,
        "group": split.group,
        "m": len(split.train.rows),
        "held_out": len(split.held_out.rows),
    }


def reading_notes(split: Split) -> list[str]:
    """Whose data a built-in example is, and what the reader did to the files."""
    data = split.train.table
    credit = [Note("credit", f"Data: {EXAMPLES[data.name].credit}")] if data.is_example else []
    return list(dict.fromkeys([*credit, *split.reading_notes]))


def data_record(split: Split) -> dict[str, Any]:
    """The `data` of a JSON report."""
    data = described(split.train.table, split.rows_used)
    if split.held_out.table is not split.train.table:
        data["held_out_file"] = described(split.held_out.table, len(split.held_out.rows))
    return data


def lines(sentences: Iterable[str]) -> str:
    """Each sentence on a line, with nothing in it that a terminal would obey."""
    return "".join(f"{printable(sentence)}\n" for sentence in sentences)


def wrapped(sentences: Iterable[str]) -> str:
    """The same, within 80 columns."""
    return "".join(f"{fill(printable(each), 79, break_on_hyphens=False)}\n" for each in sentences if each)


def spaced(frame: DataFrame) -> DataFrame:
    """The frame with its columns' names as words."""
    return frame.rename(columns=lambda name: name.replace("_", " "))


def described(table: Table, rows_used: int) -> dict[str, Any]:
    """One table, for a JSON report."""
    fields = ("name", "role", "missing", "mean", "reason")
    return {
        "name": table.name,
        "sha256": table.sha256,
        "rows": len(table.frame),
        "rows_used": rows_used,
        "columns": [{name: getattr(column, name) for name in fields} for column in table.columns],
    }


def _some(names: list[str], most: int = 30) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
