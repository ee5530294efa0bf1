"""Finds the binary that was installed with this package."""

import functools
import os
import sysconfig


@functools.cache
def executable() -> str:
    """The path of the `eml` command. The environment need not be active."""
    packages = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    folders = [
        os.path.join(packages, "bin"),  # pip install --target
        os.path.join(packages, "..", "..", "..", "bin"),  # an environment, --user or --prefix
        sysconfig.get_path("scripts"),
    ]
    for folder in folders:
        path = os.path.normpath(os.path.join(folder, "eml"))
        if os.path.isfile(path):
            return path
    raise FileNotFoundError(f"the eml command was not installed with {packages}/eml; install the wheel again")
