"""What is particular to the export of a monitor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
from pandas import DataFrame

from kpca_lab.analysis.choices import OF_METHODS, keywords_of, settings_of
from kpca_lab.export import printable
from kpca_lab.reading import ReadOptions, Table
from kpca_lab.takeaway.applied import MOST_ROWS, alarm_record, limit_record, rows_text
from kpca_lab.takeaway.comparison import kernel_settings
from kpca_lab.takeaway.export import TableExport, data_record, described, split_settings
from kpca_lab.takeaway.tables import applied_rows, blame_rows, in_file_order, spreadsheet_csv
from kpca_lab.takeaway.templates import Script, leading
from kpca_lab.topics import Section, monitor
from kpca_lab.uses import Model, Monitor
from kpca_lab.uses.alarms import episodes
from kpca_lab.uses.model import Inputs

NAMES = (
    *("report.html", "reproduce.py", "monitor.json", "table.csv", "scores.csv", "columns.csv", "blame.csv"),
    *("residuals.svg", "normal.svg", "t_squared.svg", "distance.svg", "blame.svg"),
)
_CHOICES = (*(name for name in OF_METHODS if name not in ("reg", "cv")), "centered", "components")


class MonitorExport(TableExport[Monitor]):
    """Its table has the new rows, and its scores the normal ones."""

    json_name = "monitor.json"
    index = "row"
    title = monitor.TITLE
    finding_word = "alarms"

    def new_rows(self) -> DataFrame:
        """The table, with the rows' identifiers."""
        found, carried = self.result.found, self.result.model.inputs.carried
        return applied_rows(found, carried) if found else self.table.reset_index(names="row")

    def text(self, name: str) -> str:
        return spreadsheet_csv(self.new_rows(), self.progress) if name == "table.csv" else super().text(name)

    def rows(self) -> DataFrame:
        result, split = self.result, self.result.split
        sides = ("training", split.train, result.training), ("held out", split.held_out, result.normal)
        frames = (
            DataFrame({"row": part.rows, "set": name, "residual": own.residuals, "t_squared": own.t_squared})
            for name, part, own in sides
        )
        return in_file_order(split, pd.concat(frames, ignore_index=True))

    def settings(self) -> dict[str, object]:
        choices, split = self.result.choices, self.result.split
        own = {
            **kernel_settings(choices, split.train.points),
            "held_out_share": choices.held_out_share if split.held_out.table is split.train.table else None,
            **split_settings(split),
        }
        return self._question() | settings_of(choices, _CHOICES) | own

    def _question(self) -> dict[str, object]:
        watch = self.result.watch
        own = {"hotelling": watch.hotelling, "mahalanobis": watch.distances is not None}
        return {"false_alarms": watch.false_alarms, **own}

    def verdict(self) -> Sequence[str]:
        heading, detail = self.result.verdict()
        return f"{heading}.", detail

    def _model(self, options: ReadOptions | None) -> Model:
        return replace(self.result.model, inputs=Inputs.of(self.result.split, options))

    def _inputs(self) -> dict[str, Table]:
        return super()._inputs() | ({"new": found.table} if (found := self.result.found) else {})

    def _tables(self) -> dict[str, DataFrame]:
        if not (found := self.result.found):
            return {}
        return {"blame": blame_rows(found, self.result.model.inputs.carried)}

    def _records(self) -> Sequence[object]:
        return self.new_rows().to_dict("records")

    def _record(self) -> dict[str, object]:
        result, found, (heading, detail) = self.result, self.result.found, self.result.verdict()
        own = {
            "rate_range": result.watch.rate_range() if result.status == "valid" else None,
            "from_training_rows": result.training_limit,
            "its_false_alarms": result.training_limit_rate,
        }
        verdict = {"status": result.status, "alarms": int(self.table["alarm"].sum()) if found else None}
        new = {"new_file": described(found.table, len(self.table) - found.gaps)} if found else {}
        return {
            "verdict": verdict | {"headline": heading, "detail": detail},
            "limit": (limit_record(result.model) or {}) | own,
            **alarm_record(found),
            "warnings": result.warnings,
            "data": data_record(result.split) | new,
        }

    def _alarmed(self) -> DataFrame:
        rows = self.new_rows()[self.table["alarm"].fillna(False).to_numpy(dtype=bool)]
        return rows.drop(columns=["alarm", *self.table.filter(like="score_")])

    def _brief(self) -> str:
        """The longest stretches of alarms."""
        stretches = episodes(self.table) if self.result.found else DataFrame()
        if not len(stretches):
            return ""
        longest = stretches.nlargest(5, "alarms").sort_values("first")
        blamed = [printable(", ".join(names))[:50] for names in longest["blamed"]]
        return longest.assign(blamed=blamed).to_string(index=False) + "\n"

    def _rest(self) -> list[str]:
        return [rows_text(alarmed, "rows that raised an alarm")] if len(alarmed := self._alarmed()) else []

    def sections(self) -> Iterator[Section]:
        yield Section(monitor.plots(self.result))
        if len(alarmed := self._alarmed()):
            key = f"The first {min(len(alarmed), MOST_ROWS)} of {len(alarmed):,}."
            yield Section(heading="The alarms", tables={key: alarmed.head(MOST_ROWS)})

    def _script(self) -> Script:
        return Script(
            [
                "from kpca_lab.analysis import Choices",
                "from kpca_lab.export import printable",
                "from kpca_lab.uses import monitor",
            ],
            {
                "choices = Choices": keywords_of(self.result.choices, _CHOICES),
                "question = dict": self._question(),
            },
            [
                f"result = monitor(data, choices{self._further_inputs()}, **question)",
                "# Also there: result.found.blame, and result.model, whose apply() takes another table.",
                "table = result.table",
                'print(*map(printable, result.verdict()), sep="\\n")',
            ],
            leading(self.table, "residual", "p_value"),
            f"np.isclose(result.watch.limit, {self.result.watch.limit:.8g}, rtol=1e-4)",
        )
