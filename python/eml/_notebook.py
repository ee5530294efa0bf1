"""The `%%eml` cell."""

import ast
import tempfile
from typing import Any

from ._loading import install, tree_of


class CellRunner:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._aliases_list = False
        install()

    def run(self, line: str, cell: str) -> object:
        """Runs EML among the notebook's variables, and shows the value of a final expression."""
        if line.strip():
            raise ValueError("%%eml takes no arguments")
        variables = self._shell.user_ns
        name = self._shell.compile.cache(cell, self._shell.execution_count)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".eml") as file:
            file.write(cell)
            file.flush()
            tree = tree_of(file.name, name, *self._declared())
        self._aliases_list |= "lst" not in cell and any(getattr(node, "id", "") == "lst" for node in ast.walk(tree))

        last = tree.body[-1] if tree.body else None
        value = ast.Expression(last.value) if isinstance(last, ast.Expr) else None
        if value:
            tree.body.pop()
        exec(compile(tree, name, "exec", dont_inherit=True), variables)
        return eval(compile(value, name, "eval", dont_inherit=True), variables) if value else None

    def _declared(self) -> list[str]:
        """`x^+1` adds to these, and starts any other variable."""
        variables, hidden = self._shell.user_ns, self._shell.user_ns_hidden
        names = [
            name
            for name, value in variables.items()
            if isinstance(name, str) and name.isidentifier() and name != "list"
            if not (name in hidden and hidden[name] is value)
        ]
        return names + ["list"] * (self._aliases_list and "lst" in variables)
