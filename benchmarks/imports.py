"""The time to import the core, against the libraries that it needs. Run: python benchmarks/imports.py"""

import os
import subprocess
import sys
from functools import partial

from timing import header, medians, ms, row, verdict

environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ours, theirs = medians(
    *(
        partial(subprocess.run, [sys.executable, "-c", f"import {names}"], env=environment, check=True)
        for names in ("kpca_core", "numpy, scipy.linalg, pandas")
    ),
    rounds=15,
)
header("import kpca_core", "NumPy, scipy.linalg and pandas", "ratio", "≤ 1.3")
row(ms(ours), ms(theirs), f"{ours / theirs:.2f}", verdict(ours <= 1.3 * theirs))
