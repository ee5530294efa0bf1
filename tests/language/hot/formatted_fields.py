# Machine code formats plain values straight into an f-string. It may leave between the fields, or meet other values.
class Loud:
    def __format__(self, spec):
        return Text(f"<{spec}>")


class Text(str):
    pass


def line(number, size, name, tail):
    return f"{number:>+6,d}|{size:8.2f}|{name:*^7.3}|{number}|{size!r}|{number > 3}|{tail[0]}"


def single(value):
    return f"{value:>8}", f"{value}"


def character(code):
    return f"[{code:c}]"


def show(function, usual, *arguments):
    for _ in range(6):
        function(*usual)
    try:
        print(ascii(function(*arguments))[:120])
    except (IndexError, OverflowError, TypeError, ValueError) as error:
        print(repr(error))


USUAL = (1234, 2.5, "anvil", [None])
show(line, USUAL, *USUAL)
show(line, USUAL, -(2**62), -0.0, "é世界x", ["\U0001f600"])
show(line, USUAL, 5, 1e100, "", [1e-100])
show(line, USUAL, 5, float("nan"), "a", ["世" * 300])
show(line, USUAL, 5, 7, "a", [Loud()])
show(line, USUAL, 2**70, 1.0, Text("abcd"), [True])
show(line, USUAL, True, 1.0, "a", [()])
show(line, USUAL, 1.5, 1.0, "a", [0])
show(line, USUAL, 1, "text", "a", [0])
show(line, USUAL, 1, 1.0, 5, [0])
show(line, USUAL, 1, 1.0, "a", [])
for value in (7, 0.1, "x", None, False, Loud()):
    show(single, [3], value)
show(character, [65], 0x4E16)
show(character, [65], -1)


def grown():
    text = ""
    for number in range(12):
        text += f"{text[-2:]:>3}{number:02}"
        if number == 9:
            text = f"{len(text):3}{(text := 'x')}{text:2}"
    return text


print(grown())
