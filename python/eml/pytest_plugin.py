"""Collects tests from .eml files, under the same names as from .py files. Pytest finds it by its entry point."""

import fnmatch
import importlib
import importlib.util
import sys
from pathlib import Path
from types import CodeType, ModuleType

import pytest
from _pytest.assertion.rewrite import rewrite_asserts

from . import TranslationError
from ._loading import EmlLoader, install, tree_of


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    if file_path.suffix != ".eml" or file_path.stem == "__init__":
        return None
    patterns = parent.config.getini("python_files")
    names = (file_path.name, file_path.stem + ".py")
    if parent.session.isinitpath(file_path) or any(fnmatch.filter(names, pattern) for pattern in patterns):
        return EmlModule.from_parent(parent, path=file_path)
    return None


class RewritingLoader(EmlLoader):
    """Makes a failed `assert` show its values."""

    config: pytest.Config

    def get_code(self, fullname: str) -> CodeType:
        tree = tree_of(self.path, self.path)
        if self.config.getoption("assertmode") == "rewrite":
            rewrite_asserts(tree, self.get_data(self.path), self.path, self.config)
        return compile(tree, self.path, "exec", dont_inherit=True)


class EmlModule(pytest.Module):
    def _getobj(self) -> ModuleType:
        install()
        try:
            return self._import()
        except TranslationError as error:
            raise self.CollectError(error.diagnostics) from None

    def _import(self) -> ModuleType:
        """As pytest does by default: the folder above the outermost package goes first on sys.path."""
        root, parts = self.path.parent, [self.path.stem]
        while root.name.isidentifier() and any((root / f"__init__.{suffix}").is_file() for suffix in ("eml", "py")):
            root, parts = root.parent, [root.name, *parts]
        if str(root) not in sys.path:
            sys.path.insert(0, str(root))
        if len(parts) > 1:
            importlib.import_module(".".join(parts[:-1]))

        loader = RewritingLoader(".".join(parts), str(self.path))
        loader.config = self.config
        spec = importlib.util.spec_from_file_location(loader.name, self.path, loader=loader)
        assert spec is not None
        module = importlib.util.module_from_spec(spec)
        # A test_x.py beside it, or a test_x.eml elsewhere, keeps the name.
        sys.modules.setdefault(loader.name, module)
        try:
            loader.exec_module(module)
        except BaseException:
            if sys.modules.get(loader.name) is module:
                del sys.modules[loader.name]
            raise
        self.config.pluginmanager.consider_module(module)
        return module
