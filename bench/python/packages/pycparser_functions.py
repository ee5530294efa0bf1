"""Parses C with pycparser, counts its calls, and prints it again."""
import random
import zlib

from pycparser import c_ast, c_generator, c_parser

rng = random.Random(8)


def expression(depth):
    if depth == 0:
        return rng.choice(["i", "total", "p->next->size", "items[i + 1]", str(rng.randrange(99)), "scale(i, 2.5)"])
    return f"({expression(depth - 1)} {rng.choice('+-*&<')} {expression(rng.randrange(depth))})"


def function(number):
    return (
        f"static long f{number}(const node_t *p, int items[], unsigned n) {{\n  long total = 0;\n"
        f"  for (int i = 0; i < n; i++) {{\n    if ({expression(2)}) total += {expression(3)};\n"
        f"    else switch (i) {{ case 1: return {expression(1)}; default: break; }}\n  }}\n  return total;\n}}\n"
    )


class Calls(c_ast.NodeVisitor):
    count = 0

    def visit_FuncCall(self, node):
        self.count += 1
        self.generic_visit(node)


calls, checksum = Calls(), 0
for _ in range(20):
    source = "typedef struct node { struct node *next; int size; } node_t;\n" + "".join(map(function, range(40)))
    tree = c_parser.CParser().parse(source)
    calls.visit(tree)
    checksum = zlib.crc32(c_generator.CGenerator().visit(tree).encode(), checksum)
print(calls.count, checksum)
