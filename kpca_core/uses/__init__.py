"""What fitted axes are put to: scores for new rows, alarms, and the way back from scores to rows."""

from kpca_core.uses.alarms import Watch, rows_needed
from kpca_core.uses.preimages import Preimages
from kpca_core.uses.subspace import Measures, Subspace

__all__ = ["Measures", "Preimages", "Subspace", "Watch", "rows_needed"]
