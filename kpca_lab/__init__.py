"""The dashboard's parts and the command line: all of Kernel PCA Lab that meets a person or a file.

Importing this package loads no library, so that the command line can set up the process first.
"""

import _kpca_compat  # noqa: F401
