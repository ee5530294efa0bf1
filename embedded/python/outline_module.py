"""Prints an outline of a native module as Python source, for an editor to read in place of the source it lacks."""

import sys

KEYWORDS = ("None", "True", "False")


def parameters(function: object, first: str) -> str:
    """The function's own parameters, after `first`."""
    text = getattr(function, "__text_signature__", None)
    if not isinstance(text, str):
        text = "(*args, **kwargs)"
    parts = [part for part in text[1:-1].replace("<unrepresentable>", "...").split(", ") if part and part[0] != "$"]
    if first:
        parts.insert(0, first)
    return ", ".join(parts[1:] if parts[:1] == ["/"] else parts)


def show_body(value: object, margin: str) -> None:
    text = value.__doc__
    if not isinstance(text, str) or not text:
        print(margin + "...")
        return
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\n" + margin)
    print(f'{margin}"""{text}"""')


def show_member(name: str, value: object, margin: str) -> None:
    if callable(value) or isinstance(value, staticmethod | classmethod):
        print(f"{margin}def {name}({parameters(value, 'self' if margin else '')}):")
        show_body(value, margin + "    ")
    else:
        is_plain = type(value) in (int, bool) or (type(value) is float and value - value == 0)
        print(f"{margin}{name} = {value!r}" if is_plain else f"{margin}{name} = ...")


def show_class(name: str, kind: type) -> None:
    print(f"class {name}:")
    show_body(kind, "    ")
    print(f"\n    def __init__({parameters(kind, 'self')}): ...")
    for member in dir(kind):
        if not member.startswith("__"):
            print()
            show_member(member, getattr(kind, member, None), "    ")


def main(module: str) -> None:
    members = vars(__import__(module))
    print(f"# An outline of the native module {module}, which has no Python source.")
    for name, value in sorted(members.items()):
        if name.startswith("__") or name in KEYWORDS:
            continue
        print()
        if isinstance(value, type):
            show_class(name, value)
        else:
            show_member(name, value, "")


main(sys.argv[1])
