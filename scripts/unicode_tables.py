"""Writes the running CPython's Unicode database as C++, in the layout of src/base/unicode/tables.h.

Usage: unicode_tables.py OUTPUT
"""

import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

BLOCK = 128
CODE_POINTS = 0x110000
EXPANSION = 1 << 24
FORMS = ("NFC", "NFKC", "NFD", "NFKD")
HANGUL_ENDINGS = [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]
HANGUL_SYLLABLES = range(0xAC00, 0xD7A4)  # these decompose by arithmetic
JOINS_PREVIOUS = 16
# CPython numbers its aliases and named sequences as if they were private characters.
ALIAS_NUMBERS = range(0xF0000, 0xF1000)

Item = TypeVar("Item")


class Places(dict[Item, int]):
    """Numbers each item when it is first looked up."""

    def __missing__(self, item: Item) -> int:
        return self.setdefault(item, len(self))


def classes_of(character: str) -> int:
    # No method asks whether a character is cased or ignorable, but title() and the final sigma depend on it.
    is_ignorable = f"a{character}Σ".lower()[-1] == "ς" and f"{character}Σ".lower()[-1] != "ς"
    tests = (
        character.isalpha(),
        character.isdecimal(),
        character.isdigit(),
        character.isnumeric(),
        character.islower(),
        character.isupper(),
        character.istitle() and not character.isupper(),
        f"{character}a".title()[-1] == "a",
        is_ignorable,
        character.isprintable(),
        character.isidentifier(),
        f"a{character}".isidentifier(),
    )
    return sum(1 << bit for bit, holds in enumerate(tests) if holds)


def aliases() -> Iterator[str]:
    """Only the C interface lists them."""
    try:
        import ctypes
    except ImportError:
        print("unicode_tables: this Python has no ctypes, so characters will have no aliases", file=sys.stderr)
        return
    open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.c_char_p, ctypes.c_int)
    functions = open_capsule(("PyCapsule_Import", ctypes.pythonapi))(b"unicodedata._ucnhash_CAPI", 0)
    name_of = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_uint32, ctypes.c_char_p, ctypes.c_int, ctypes.c_int)(
        functions[0]
    )
    name = ctypes.create_string_buffer(256)
    for number in ALIAS_NUMBERS:
        if name_of(number, name, len(name) - 1, 1):
            yield name.value.decode()


def braces(items: Iterable[object]) -> str:
    return "{" + ",".join(braces(item) if isinstance(item, tuple) else str(item) for item in items) + "}"


def array(kind: str, name: str, items: Iterable[object], row: str = "") -> str:
    return f"constexpr {kind} {name}[]{row} = {braces(items)};"


class Tables:
    def __init__(self) -> None:
        self.words = Places[str]({"": 0})
        self.numbers = Places[float | None]({None: 0})
        self.expansions = Places[str]()
        self.records = Places[tuple[object, ...]]()
        self.blocks = Places[tuple[int, ...]]()
        self.pieces: list[int] = []
        self.assigned = [
            character
            for character in map(chr, range(CODE_POINTS))
            if unicodedata.category(character) not in ("Cn", "Co", "Cs")
        ]
        self.decomposed = {
            character: text.split()
            for character in self.assigned
            if ord(character) not in HANGUL_SYLLABLES and (text := unicodedata.decomposition(character))
        }
        self.compositions = sorted(
            (int(parts[0], 16), int(parts[1], 16), ord(character))
            for character, parts in self.decomposed.items()
            if len(parts) == 2 and parts[0][0] != "<" and unicodedata.is_normalized("NFC", character)
        )
        self.seconds = {second for _, second, _ in self.compositions}.union(HANGUL_ENDINGS)

    def case_change(self, character: str, mapped: str) -> int:
        return ord(mapped) - ord(character) if len(mapped) == 1 else EXPANSION + self.expansions[mapped]

    def record(self, character: str, database: Any) -> int:
        cases = (character.lower(), character.upper(), character.title(), character.casefold())
        forms = sum(1 << bit for bit, form in enumerate(FORMS) if database.normalize(form, character) != character)
        if ord(unicodedata.normalize("NFKD", character)[0]) in self.seconds:
            forms |= JOINS_PREVIOUS
        return self.records[
            tuple(self.case_change(character, mapped) for mapped in cases),
            classes_of(character),
            database.decimal(character, -1),
            database.digit(character, -1),
            self.numbers[database.numeric(character, None)],
            self.words[database.category(character)],
            self.words[database.bidirectional(character)],
            self.words[database.east_asian_width(character)],
            database.combining(character),
            database.mirrored(character),
            forms,
        ]

    def blocks_of(self, database: Any) -> list[int]:
        """Most characters are unassigned, private or ideographs, and those with the same basic facts share a record."""
        shared: dict[tuple[object, ...], int] = {}
        places = []
        for character in map(chr, range(CODE_POINTS)):
            category = database.category(character)
            is_ideograph = category == "Lo" and ("\u3400" <= character <= "\u9fff" or character >= "\U00020000")
            if category in ("Cn", "Co", "Cs") or (
                is_ideograph and character not in self.decomposed and not character.isnumeric()
            ):
                key = category, database.east_asian_width(character), database.bidirectional(character)
                if key not in shared:
                    shared[key] = self.record(character, database)
                places.append(shared[key])
            else:
                places.append(self.record(character, database))
        return [self.blocks[tuple(places[start : start + BLOCK])] for start in range(0, CODE_POINTS, BLOCK)]

    def decomposition(self, character: str, tag: str, codes: list[int]) -> tuple[int, ...]:
        self.pieces += codes
        return ord(character), len(self.pieces) - len(codes), len(codes), self.words[tag]

    def decompositions(self) -> Iterator[str]:
        current, corrected = [], []
        for character, parts in self.decomposed.items():
            tag = parts[0] if parts[0][0] == "<" else ""
            current.append(self.decomposition(character, tag, [int(part, 16) for part in parts[bool(tag) :]]))
            old = unicodedata.ucd_3_2_0.normalize("NFD", character)
            if old not in (character, unicodedata.normalize("NFD", character)):
                corrected.append(self.decomposition(character, "", [*map(ord, old)]))
        yield array("Decomposition", "kDecompositions", current)
        yield array("Decomposition", "kOldDecompositions", corrected)
        yield array("char32_t", "kPieces", self.pieces)
        yield array("Composition", "kCompositions", self.compositions)

    def names(self) -> Iterator[str]:
        texts: list[str] = []
        names = []
        numbered: list[tuple[int, int, str]] = []
        start = 0
        for character in self.assigned:
            code, name = ord(character), unicodedata.name(character, "")
            if name.endswith(f"-{code:04X}"):
                prefix = f'"{name.rpartition("-")[0]}-"'
                first = numbered.pop()[0] if numbered and numbered[-1][1:] == (code - 1, prefix) else code
                numbered.append((first, code, prefix))
            elif name:
                texts.append(name)
                names.append((code, start))
                start += len(name) + 1
        order = sorted(range(len(texts)), key=texts.__getitem__)
        yield array("Name", "kNames", names)
        yield array("uint16_t", "kNamesInOrder", order)
        yield "constexpr char kNameText[] =\n" + "\n".join(f'"{text}\\0"' for text in texts) + ";"
        yield array("NumberedRange", "kNumbered", numbered)
        known = {"NULL": "\0"} | {name: unicodedata.lookup(name) for name in aliases()}
        spelled = {name: "".join(f"\\x{ord(part):x}" for part in text) for name, text in known.items()}
        yield array("Alias", "kAliases", ((f'"{name}"', (f'U"{spelled[name]}"', len(known[name]))) for name in known))

    def lines(self) -> Iterator[str]:
        yield "// Generated by scripts/unicode_tables.py."
        yield '#include "base/unicode/tables.h"'
        yield "namespace eml::unicode_database {"
        yield array("uint16_t", "kBlocks", self.blocks_of(unicodedata))
        yield array("uint16_t", "kOldBlocks", self.blocks_of(unicodedata.ucd_3_2_0))
        yield array("uint16_t", "kBlockRecords", (place for block in self.blocks for place in block))
        yield array("Record", "kRecords", self.records)
        yield array("char32_t", "kExpansions", (tuple(map(ord, text)) for text in self.expansions), "[3]")
        yield array("double", "kNumbers", (number or 0 for number in self.numbers))
        yield from self.decompositions()
        yield from self.names()
        yield array("std::string_view", "kWords", (f'"{word}"' for word in self.words))
        yield f"""constinit const Tables generated_tables{{
    {{"{unicodedata.unidata_version}", kBlocks}}, {{"3.2.0", kOldBlocks}}, kBlockRecords, kRecords, kExpansions,
    kNumbers, kWords, kDecompositions, kOldDecompositions, kPieces, kCompositions, kNames, kNamesInOrder, kNameText,
    kNumbered, kAliases}};
}}"""


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("\n".join(Tables().lines()) + "\n")
