"""Importing this makes .eml modules and packages importable."""

from ._loading import install

install()
