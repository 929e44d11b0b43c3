"""What is particular to the export of a simulation."""

from collections.abc import Sequence
from typing import NamedTuple

import plotly.graph_objects as go
from pandas import DataFrame

from kpca_core import Study, __version__
from kpca_core.densities import DENSITIES
from kpca_core.kernels import KERNELS
from kpca_lab.simulation.description import Simulation
from kpca_lab.takeaway.export import Export
from kpca_lab.takeaway.templates import Script, Section, leading
from kpca_lab.text.tables import report_json, settings_text
from kpca_lab.topics import residuals, spectrum

NAMES = (
    "report.html",
    "reproduce.py",
    "simulation.json",
    "table.csv",
    "errors.csv",
    "spectrum.svg",
    "ratio.svg",
    "residuals.svg",
)
_HEADINGS = {"spectrum": "The two spectra", "ratio": "Their ratio", "residuals": "What k components miss"}


class Simulated(NamedTuple):
    """A simulation, its study, and the study's table with any guarantees."""

    simulation: Simulation
    study: Study
    table: DataFrame


class SimulationExport(Export[Simulated]):
    """The figures and sentences are the pages' own."""

    json_name = "simulation.json"
    index = "k"

    @property
    def table(self) -> DataFrame:
        return self.result.table

    def settings(self) -> dict[str, object]:
        return self.result.simulation.settings() | {"solver": self.result.study.solver}

    def verdict(self) -> Sequence[str]:
        study = self.result.study
        bound = (
            residuals.bound_sentence(study.table, study.radius_squared)
            if study.premises.theorems_apply
            else residuals.no_theorem_sentence(study.premises)
        )
        return [sentence.replace("**", "") for sentence in (spectrum.spectrum_sentence(study.table), bound)]

    def figures(self) -> dict[str, go.Figure]:
        table, last_k = self.table, spectrum.first_view(self.table)
        return {
            "spectrum": spectrum.spectrum_figure(table, last_k),
            "ratio": spectrum.ratio_figure(table, last_k),
            "residuals": residuals.residuals_figure(table, residuals.first_view(table), guarantees=table),
        }

    def json(self) -> str:
        return report_json(self.settings(), self.table, self.more_notes)

    def _tables(self) -> dict[str, DataFrame]:
        return {"errors": self.result.study.errors}

    def _source(self) -> tuple[str, str]:
        return "A simulation", f"Kernel PCA Lab {__version__}: {settings_text(self.settings())}."

    def _sections(self) -> tuple[str, list[Section]]:
        shown = (Section(heading, svg=self.svg(name)) for name, heading in _HEADINGS.items())
        return "How much of the true spectrum does a sample see?", [
            *shown,
            Section("", self.more_notes),
            self._numbers(),
        ]

    def _script(self) -> Script:
        simulation = self.result.simulation
        own = dict(simulation.parameters)
        arguments = {
            name: value for name, value in simulation.arguments.items() if name not in ("kernel", "density")
        }
        kernel = {"dimension": simulation.dimension} | {
            name: own[name] for name in KERNELS[simulation.kernel_name].uses
        }
        density = {name: own[name] for name in DENSITIES[simulation.density_name].uses}
        return Script(
            ["from kpca_core import named_density, named_kernel, simulate"],
            {
                "kernel = named_kernel": {"name": simulation.kernel_name} | kernel,
                "density = named_density": {"name": simulation.density_name} | density,
                "settings = dict": arguments,
            },
            [
                "study = simulate(kernel, density, **settings)",
                "table = study.table"
                + f".join(study.guarantees({simulation.guarantees}))" * bool(simulation.guarantees),
                "print(table.to_string())",
            ],
            leading(self.table, "process_eigenvalue", "gram_eigenvalue", "held_out_residual"),
        )
