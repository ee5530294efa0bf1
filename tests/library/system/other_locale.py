"""A locale changes what asks for it, which is the format type "n", and nothing else."""

import ast
import decimal
import json
import locale
import os
import subprocess
import tempfile

CHARACTERS = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(256))


def enter_locale(folder, name, point, separator, grouping):
    with open(f"{folder}/map", "w") as file:
        file.write(f"<code_set_name> ISO-8859-1\nCHARMAP\n{CHARACTERS}END CHARMAP\n")
    with open(f"{folder}/source", "w") as file:
        file.write("LC_CTYPE\nEND LC_CTYPE\n")
        file.write(f'LC_NUMERIC\ndecimal_point "{point}"\nthousands_sep "{separator}"\ngrouping {grouping}\n')
        file.write("END LC_NUMERIC\n")
    # It ends with a warning for each category that is left out.
    subprocess.run(
        ["localedef", "-c", "-f", f"{folder}/map", "-i", f"{folder}/source", f"{folder}/{name}"], capture_output=True
    )
    locale.setlocale(locale.LC_NUMERIC, name)


def show_local_numbers():
    for number in (0, -1234567890, 10**20, 1234.5, -1e100, float("inf"), 1234.5 - 6789.25j):
        specs = ["n", "*^+18n"] + ([] if isinstance(number, complex) else ["012n", "013n", "*=16n"])
        specs += [] if isinstance(number, int) else ["#.10n"]
        print(ascii([format(number, spec) for spec in specs]))
    print(ascii([f"{1234567:n}", f"{1234567.5:,.2f}"]))


show_local_numbers()
with tempfile.TemporaryDirectory() as folder:
    os.environ["LOCPATH"] = folder
    for marks in (("commas", ",", ".", "3;3"), ("lakhs", ",", "<U00A0>", "3;2"), ("once", ",", "'", "2;-1")):
        enter_locale(folder, *marks)
        show_local_numbers()

print(locale.localeconv()["decimal_point"], f"{decimal.Decimal('-1234567.25'):016n}")
tree = ast.parse("1.625", mode="eval")
print(eval("1.5 + 2.25e1, 0.5j"), ast.literal_eval("[3.75]"), eval(compile(tree, "", "eval")))
print(float("1.5e999"), float("1.5e-999"), (1.5).hex(), float.fromhex("0x1.8p1"), float.fromhex("0x1.8p-1073"))
print(json.dumps(json.loads("[1.5]")), "%.2f" % 1.5, round(2.675, 2), complex("1.5+2.5j"))
