"""Cuts a failing program down while it still fails."""

import ast

SUITES = ("body", "orelse", "finalbody")


def suites(tree):
    """Outermost first, so that large parts go before small ones are tried."""
    pending = [tree]
    while pending:
        node = pending.pop(0)
        for field in SUITES:
            if isinstance(getattr(node, field, None), list):
                yield getattr(node, field), field == "body"
        pending += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]


def statement_edits(tree):
    """Each yield has just changed the tree, and is told whether to keep the change."""
    for suite, is_required in suites(tree):
        size = max(1, len(suite) // 2)
        while size:
            start = len(suite)
            while start > 0:
                start = max(0, start - size)
                before = suite[:]
                del suite[start : start + size]
                if not suite and is_required:
                    suite.append(ast.Pass())
                if all(isinstance(statement, ast.Pass) for statement in before) and is_required or not (yield):
                    suite[:] = before
            size //= 2
        for position in reversed(range(len(suite))):
            statement = suite[position]
            if isinstance(statement, ast.If | ast.For | ast.Try | ast.With):
                before = suite[:]
                suite[position : position + 1] = statement.body
                if not (yield):
                    suite[:] = before


def expression_edits(node):
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        for position in range(len(children)):
            child = children[position]
            is_compound = isinstance(child, ast.expr) and not isinstance(child, ast.Name | ast.Constant)
            if is_compound and field != "func" and not isinstance(getattr(child, "ctx", None), ast.Store | ast.Del):
                parts = [part for part in ast.iter_child_nodes(child) if isinstance(part, ast.expr)]
                for candidate in [ast.Constant(1), *parts, child]:
                    children[position] = candidate
                    setattr(node, field, children if isinstance(value, list) else candidate)
                    if candidate is child or (yield):
                        break
            if isinstance(children[position], ast.AST):
                yield from expression_edits(children[position])


def shrink(source, still_fails):
    tree = ast.parse(source)
    for edits in (statement_edits, statement_edits, expression_edits, statement_edits):
        search = edits(tree)
        try:
            next(search)
            while True:
                candidate = ast.unparse(tree) + "\n"
                is_kept = still_fails(candidate)
                source = candidate if is_kept else source
                search.send(is_kept)
        except StopIteration:
            continue
    return source
