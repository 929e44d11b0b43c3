"""What is particular to the export of a simulation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pandas import DataFrame

from kpca_core import Study, __version__
from kpca_core.densities import DENSITIES
from kpca_core.kernels import KERNELS
from kpca_lab.export import report_json, settings_text
from kpca_lab.figures.spectra import OURS
from kpca_lab.reading import Table
from kpca_lab.simulation.experiment import Simulation
from kpca_lab.takeaway.export import Export
from kpca_lab.takeaway.templates import Script, leading
from kpca_lab.topics import Section, residuals, spectrum

NAMES = (
    *("report.html", "reproduce.py", "simulation.json", "table.csv", "errors.csv"),
    *("spectrum.svg", "ratio.svg", "residuals.svg"),
)


@dataclass(frozen=True, eq=False)
class StudyExport(Export[Study]):
    """The figures and sentences are the pages' own. A script needs the `simulation` that gave the study."""

    json_name = "simulation.json"
    index = "k"

    simulation: Simulation | None = None
    data: Table | None = None  # That of its population.

    def _inputs(self) -> dict[str, Table]:
        return {"data": self.data} if self.data else {}

    @cached_property
    def table(self) -> DataFrame:
        return self.simulation.table_of(self.result) if self.simulation else self.result.table

    def settings(self) -> dict[str, object]:
        study = self.result
        given = {name: getattr(study, name) for name in ("kernel", "density", "delta", "centered", "seed")}
        sizes = {"m": len(study.sample), "held_out": len(study.held_out)}
        return (self.simulation.settings() if self.simulation else given | sizes) | {"solver": study.solver}

    def sections(self) -> Iterator[Section]:
        yield spectrum.section(self.result)._replace(heading="The spectrum")
        ours = self.table.filter(OURS).dropna(how="all")
        shown = residuals.section(self.result, ours if ours.size else None)
        yield shown._replace(plots=shown.plots[:1], heading="What k components miss")

    def verdict(self) -> Sequence[str]:
        answers = [section.sentence.partition("\n")[0].replace("**", "") for section in self._sections]
        return list(filter(None, answers)) or [f"Kernel PCA of {len(self.result.sample):,} points."]

    def _appendix(self) -> list[Section]:
        return [Section(notes=self.more_notes or self.result.notes), self._numbers()]

    def _source(self) -> tuple[str, str, str]:
        line = f"Kernel PCA Lab {__version__}: {settings_text(self.settings())}."
        return "How much of the true spectrum does a sample see?", "A study", line

    def json(self) -> str:
        return report_json(self.settings(), self.table, self.more_notes)

    def _tables(self) -> dict[str, DataFrame]:
        return {"errors": self.result.errors}

    def _script(self) -> Script:
        simulation = self.simulation
        assert simulation
        own = dict(simulation.parameters)
        arguments = {
            name: value for name, value in simulation.arguments.items() if name not in ("kernel", "density")
        }
        kernel = {"dimension": simulation.dimension} | {
            name: own[name] for name in KERNELS[simulation.kernel_name].uses
        }
        imports = ["from kpca_core import named_density, named_kernel, simulate"]
        if self.data:
            imports.append("from kpca_lab.simulation.population import population_of")
            density = {"density = population_of(data).density": {"variance": own["variance"]}}
        else:
            shape = {name: own[name] for name in DENSITIES[simulation.density_name].uses}
            density = {"density = named_density": {"name": simulation.density_name, **shape}}  # type: ignore[dict-item]
        return Script(
            imports,
            {
                "kernel = named_kernel": {"name": simulation.kernel_name} | kernel,
                **density,
                "settings = dict": arguments,
            },
            [
                "study = simulate(kernel, density, **settings)",
                "table = study.table"
                + (f".join(study.guarantees({simulation.guarantees}))" if simulation.guarantees else ""),
                "print(table.to_string())",
            ],
            leading(self.table, "process_eigenvalue", "gram_eigenvalue", "held_out_residual"),
        )
