"""Reads a JSON list of programs, and writes what sys.settrace sees at each step of each. See truth.mjs for the form."""

import contextlib
import io
import json
import sys
import types


def is_special(name):
    return name.startswith(("__", "."))


def picture(value, seen):
    if isinstance(value, types.FunctionType):
        return f"function {value.__name__}"
    if isinstance(value, types.GeneratorType):
        return f"<generator object {value.__name__}>"
    if isinstance(value, tuple):
        return ["tuple", *(picture(item, seen) for item in value)]
    if isinstance(value, (int, float, str, types.NoneType)):
        return repr(value)
    if id(value) in seen:
        return seen[id(value)]
    seen[id(value)] = len(seen)
    if isinstance(value, dict):
        parts = [picture(part, seen) for pair in value.items() for part in pair]
    elif isinstance(value, (list, set, BaseException)):
        parts = [picture(item, seen) for item in getattr(value, "args", value)]
    else:
        parts = scope(vars(value), seen)
    return [value.__name__ if isinstance(value, type) else type(value).__name__, *parts]


def scope(variables, seen):
    return [[name, picture(variables[name], seen)] for name in sorted(variables) if not is_special(name)]


def steps_of(source):
    steps = []
    output = io.StringIO()

    def hear(frame, event, _argument):
        if frame.f_code.co_filename != "program.py":
            return None
        seen = {}
        scopes = [scope(frame.f_globals, seen)]
        each = frame
        while each.f_code.co_filename == "program.py":
            scopes.append([] if each.f_locals is each.f_globals else scope(dict(each.f_locals), seen))
            each = each.f_back
        line = frame.f_lineno or 1
        steps.append({"event": event, "line": line, "output": output.getvalue(), "scopes": scopes})
        return hear

    code = compile(source, "program.py", "exec")
    with contextlib.redirect_stdout(output):
        sys.settrace(hear)
        try:
            exec(code, {"__name__": "__main__"})
        finally:
            sys.settrace(None)
    return steps


json.dump([steps_of(source) for source in json.load(sys.stdin)], sys.stdout)
