"""Gets Python for EML from the binary, with the EML's lines. The launcher and the wheel share it.

It must also run on whatever older Python 3 the user has.
"""

import ast
import importlib.machinery
import os


def read_fields(descriptor: int) -> "list[str]":
    with open(descriptor, encoding="utf-8", errors="surrogateescape", newline="") as file:
        return file.read().split("\0")


def translate(eml: str, path: str, *variables: str) -> "list[str]":
    """The source, the Python, and the source line of each line of that. `variables` count as declared."""
    reader, writer = os.pipe()
    try:
        command = [eml, "--launcher-translation", path, *variables]
        actions = [(os.POSIX_SPAWN_DUP2, writer, stream) for stream in (1, 2)]
        child = os.posix_spawn(eml, command, os.environ, file_actions=actions)
    except OSError:
        os.close(reader)
        raise
    finally:
        os.close(writer)
    fields = read_fields(reader)
    try:
        os.waitpid(child, 0)
    except ChildProcessError:
        pass  # The program ignores SIGCHLD, or reaps children itself.
    if len(fields) < 4:
        raise SyntaxError(fields[0].strip() or f"cannot translate {path}")
    return fields[:3]


def translated_tree(name: str, python: str, line_numbers: str) -> ast.Module:
    lines = [0, *map(int, line_numbers.split())]
    tree = ast.parse(python, f"<the translation of {name}>")
    # What translation added has no line in the source, so it is compiled apart, by a statement put in its place.
    added = [statement for statement in tree.body if not lines[statement.lineno]]
    if not all(isinstance(statement, (ast.Import, ast.ImportFrom)) for statement in added):
        text = "\n".join(python.split("\n")[added[0].lineno - 1 : added[-1].end_lineno])
        first = tree.body.index(added[0])
        tree.body[first : first + len(added)] = ast.parse(f"exec(compile({text!r}, '<eml>', 'exec'))").body
    # The translation's columns mean nothing in the source, so tracebacks get none.
    for node in ast.walk(tree):
        fields = vars(node)
        if "lineno" in fields:
            line = lines[fields["lineno"]] or 1
            fields.update(lineno=line, end_lineno=line, col_offset=-1, end_col_offset=-1)
    return tree


def loaders_with(eml_loader: type) -> "list[tuple[type, list[str]]]":
    """What a FileFinder needs, with EML first."""
    machinery = importlib.machinery
    return [
        (eml_loader, [".eml"]),
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    ]
