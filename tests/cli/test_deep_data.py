"""Very deep or very large data ends in an exception that the program can catch, never in a crash."""

from support import CliTest

PROGRAM = """
from collections import deque
import copy

def nest(depth):
    x = None
    for _ in range(depth):
        x = {wrap}
    return x

for depth in (1000, 400_000):
    a, b = nest(depth), nest(depth)
    try:
        {action}
        print("done")
    except RecursionError:
        print("too deep")
"""


class DeepDataTest(CliTest):
    def check(self, wrap, action):
        with self.subTest(wrap=wrap, action=action):
            program = self.write("deep.py", PROGRAM.format(wrap=wrap, action=action))
            self.assertEqual(self.eml("run", program).stdout, "done\ntoo deep\n")

    def test_printing_and_comparing(self):
        for wrap in ("[x]", "(x,)", "{0: x}", "deque([x])", "slice(x)"):
            for action in ("repr(a)", "a == b"):
                self.check(wrap, action)
        self.check("ValueError(x)", "str(a)")
        self.check("(x, 1)", "sorted([a, b])")

    def test_hashing(self):
        self.check("(x,)", "hash(a)")
        self.check("frozenset([x])", "a == b")

    def test_other_recursion(self):
        self.check("(x or str,)", "isinstance(1, a)")
        self.check("[x]", "copy.deepcopy(a)")
        self.check("map(abs, x or [1])", "next(a)")

    def test_comparing_rings(self):
        program = self.write("ring.py", "a, b = [], []\na.append(a)\nb.append(b)\na == b\n")
        self.assertIn("RecursionError", self.eml("run", program, status=1).stderr)

    def test_a_list_too_long_for_memory(self):
        program = self.write("long.py", "try:\n    [0] * 2**40\nexcept MemoryError:\n    print('caught')\n")
        self.assertEqual(self.eml("run", program).stdout, "caught\n")
