"""`python -m kpca_lab` is the same as `kpca-lab`."""

import sys

from kpca_lab.cli import main

if __name__ == "__main__":
    sys.exit(main())
