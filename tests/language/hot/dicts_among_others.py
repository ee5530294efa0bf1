# Compiled code that knows a value to be a dict or one other kind must still tell which, once code has run in the dict.
SOURCE = """
def walk(items, run_in):
    seen = []
    for item in items:
        run_in(items)
        seen.append(item)
    return seen


def measure(items, run_in):
    before = len(items)
    run_in(items)
    return before, len(items), isinstance(items, dict), type(items).__name__, not items


def look_up(items, run_in):
    before = items[1]
    run_in(items)
    return before, items[1], items[0]
"""


def table():
    return {0: "zero", 1: "one", "__builtins__": {}}


def leave_alone(items):
    pass


for other in ("xy", b"xy", ("x", "y"), ["x", "y"]):
    functions = {}
    exec(SOURCE, functions)
    for name in ("walk", "measure", "look_up"):
        # The callee stays the same, so the compiled caller goes on after the surprise.
        hooks = [leave_alone]

        def run_in(*arguments):
            for hook in hooks:
                hook(*arguments)

        for _ in range(3000):
            functions[name](table(), run_in)
            functions[name](other, run_in)
        hooks[0] = lambda items: eval("0", items)
        print(name, functions[name](table(), run_in))
