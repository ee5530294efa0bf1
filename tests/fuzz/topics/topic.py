"""What a topic adds to a scene."""

import re
from dataclasses import dataclass, field

from templates import templates


@dataclass
class Variable:
    names: str  # Every function has its own variables of these names.
    values: list[str]
    shown: str = "{}"  # What is noted of one in the end, if anything.


@dataclass
class Topic:
    prelude: str = ""  # Once in a file.
    definitions: dict[str, str] = field(default_factory=dict)  # Once in each scene that names them.
    variables: dict[str, Variable] = field(default_factory=dict)
    rules: dict[str, list[str]] = field(default_factory=dict)
    ending: str = ""  # After each scene.
    kinds: tuple[str, ...] = ()  # Of the functions that a scene may define, besides plain ones.
    needs: tuple[str, ...] = ()
    makes_cycles: bool = True
    has_own_globals: bool = False


def rules(**texts):
    return {hole: templates(text) for hole, text in texts.items()}


def definitions(text):
    """Top-level statements by the name that each binds. A scene may change them: `@@` is its number."""
    return {re.search(r"\w+@@", part)[0]: part for part in re.split(r"\n(?=\S)", text.strip())}
