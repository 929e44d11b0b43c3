"""Module paths that were released, and have since moved. Scripts import them, and pickles name them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "kpca_core.definiteness": "kpca_core.kernels.definiteness",
    "kpca_core.ellipticity": "kpca_core.rkhs.ellipticity",
    "kpca_core.estimate": "kpca_core._utils.estimate",
    "kpca_core.examples": "kpca_core.rkhs.examples",
    "kpca_core.kernel_data": "kpca_core.rkhs.kernel_data",
    "kpca_core.kernels.growing": "kpca_core.kernels.unbounded",
    "kpca_core.mercer": "kpca_core.solvers.mercer",
    "kpca_core.normality": "kpca_core.rkhs.normality",
    "kpca_core.progress": "kpca_core._utils.progress",
    "kpca_core.replicates": "kpca_core.study.replicates",
    "kpca_lab.export": "kpca_lab.text.tables",
    "kpca_lab.progress": "kpca_lab.commands.progress",
}


class _Redirect:
    """An import hook that answers an old path with the module itself, so that there is one of each class."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


sys.meta_path.append(_Redirect())
