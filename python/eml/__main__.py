"""`python -m eml` is the `eml` command, for an environment that is not on PATH."""

import os
import sys

from . import executable

if __name__ == "__main__":
    os.execve(executable(), ["eml", *sys.argv[1:]], {"EML_PYTHON": sys.executable, **os.environ})
