"""The front end against CPython's own parser and compiler, on samples, their mutations and the standard library."""

import ast
import io
import json
import os
import random
import re
import shutil
import subprocess
import sysconfig
import tempfile
import tokenize
import unittest
import warnings
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
EML = str(Path(os.environ.get("EML", HERE / "../../build/eml")).resolve())
SAMPLES = (HERE / "syntax_samples.txt").read_text(encoding="utf-8").split("---\n")
MUTANTS = int(os.environ.get("MUTANTS", "3000"))
SEED = int(os.environ.get("SEED", "1"))
WORD = re.compile(r"\w+|\n *|[^\w\s]")
INSERTIONS = """( ) [ ] { } , : = * ** . ; ! ' " \\ @ - ^ := -> if else for in not is lambda yield await async return
break continue global nonlocal del as from import _ __debug__ None 0 1. x list print f"
class def case match type""".split()


def tree_of(source):
    """None if CPython will not compile it."""
    try:
        compile(source, "sample", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None
        elif isinstance(node, ast.Interpolation):
            node.str = ""
    return ast.dump(tree)


def comments_of(source):
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return Counter(token.string.rstrip() for token in tokens if token.type == tokenize.COMMENT)


def mutants(texts, insertions):
    chance = random.Random(SEED)
    for _ in range(MUTANTS):
        text = chance.choice(texts)
        for _ in range(chance.choice([1, 1, 2])):
            words = list(WORD.finditer(text))
            start, end = chance.choice(words).span()
            other = chance.choice([chance.choice(insertions), chance.choice(words).group(), "  # note\n"])
            text = text[:start] + chance.choice(["", other, f"{other} {text[start:end]}"]) + text[end:]
        yield text


class SyntaxTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def eml(self, *words):
        done = subprocess.run([EML, *words], cwd=self.folder, capture_output=True, text=True, timeout=600, check=False)
        self.assertIn(done.returncode, (0, 1), done.stderr[-2000:])
        return done

    def save(self, folder, suffix, texts):
        (self.folder / folder).mkdir()
        for number, text in enumerate(texts):
            (self.folder / folder / f"m{number}{suffix}").write_text(text, encoding="utf-8")

    def result(self, folder, number, suffix):
        path = self.folder / folder / f"m{number}{suffix}"
        return path.read_text(encoding="utf-8") if path.exists() else None

    def assert_formats_stably(self, *words):
        refused = re.findall(r"^(.*):1:1: error E_INTERNAL", self.eml("fmt", *words).stderr, re.MULTILINE)
        self.assertEqual([(self.folder / name).read_text(encoding="utf-8") for name in refused[:8]], [])
        self.assertEqual(self.eml("fmt", "--diff", *words).stdout[:3000], "")

    def assert_come_back(self, sources):
        """Each is refused exactly if CPython refuses it, and otherwise keeps its tree and its comments."""
        self.save("python", ".py", sources)
        self.eml("compress", "python", "--out", "eml")
        self.eml("transpile", "eml", "--out", "back")
        faults = []
        for number, source in enumerate(sources):
            tree, eml, back = tree_of(source), self.result("eml", number, ".eml"), self.result("back", number, ".py")
            if (tree is None) != (eml is None):
                faults.append(f"wrongly {'accepted' if eml else 'refused'}:\n{source}")
            elif tree and (back is None or tree_of(back) != tree):
                faults.append(f"changed:\n{source}\n{eml}\n{back}")
            elif tree and any(
                eml.count(text) < count for text, count in comments_of(source).items() if "@hot" not in text
            ):
                faults.append(f"lost a comment:\n{source}\n{eml}")
        self.assertEqual(len(faults), 0, "\n=====\n".join(fault[:2500] for fault in faults[:8]))
        self.assert_formats_stably("eml")

    def test_samples(self):
        self.assertEqual([sample for sample in SAMPLES if tree_of(sample) is None], [])
        self.assert_come_back(SAMPLES)

    def test_mutated_python(self):
        pieces = [
            piece + "\n" for sample in SAMPLES for piece in re.split(r"\n|; ", sample) if piece and tree_of(piece)
        ]
        self.assert_come_back(list(mutants(SAMPLES * 4 + pieces, INSERTIONS)))

    def test_accepted_eml_always_compiles(self):
        self.save("python", ".py", SAMPLES)
        self.eml("compress", "python", "--out", "seeds")
        seeds = [path.read_text(encoding="utf-8") for path in sorted((self.folder / "seeds").iterdir())]
        lines = [line.strip() + "\n" for seed in seeds for line in seed.splitlines() if WORD.search(line)]
        notation = "=> ^0 ^+ ^- ^2 ^T ? Σ <M> ² ⁰ ⁺ ᵀ ⇒ ∈ ¬ − × xor ` @cold sum range np".split()
        sources = list(mutants(seeds * 4 + lines, INSERTIONS + notation * 2))
        self.save("eml", ".eml", sources)
        report = json.loads(self.eml("check", "--json", "eml").stdout)
        accepted = sorted(int(Path(file["file"]).stem[1:]) for file in report["files"] if file["ok"])
        self.assertGreater(len(accepted), MUTANTS // 20)
        self.eml("transpile", "eml", "--out", "plain")
        self.eml("transpile", "eml", "--comments", "--out", "commented")
        self.assert_formats_stably("eml")
        self.assert_formats_stably("--unicode", "eml")
        self.assert_formats_stably("--ascii", "eml")
        self.eml("transpile", "eml", "--out", "formatted")
        for number in accepted:
            tree = tree_of(self.result("plain", number, ".py"))
            self.assertIsNotNone(tree, sources[number])
            self.assertEqual(tree_of(self.result("commented", number, ".py")), tree, sources[number])
            self.assertEqual(tree_of(self.result("formatted", number, ".py")), tree, sources[number])

    def test_standard_library_keeps_its_comments_and_formats_stably(self):
        skipped = shutil.ignore_patterns("site-packages", "test", "idle_test", "__pycache__", "*.so", "*.a")
        shutil.copytree(sysconfig.get_path("stdlib"), self.folder / "python", ignore=skipped)
        self.assertEqual(self.eml("compress", "python", "--out", "eml").stderr, "")
        self.assert_formats_stably("eml")
        self.assertEqual(self.eml("transpile", "eml", "--comments", "--out", "back").returncode, 0)
        for path in sorted((self.folder / "python").rglob("*.py")):
            back = self.folder / "back" / path.relative_to(self.folder / "python")
            self.assertEqual(
                comments_of(back.read_text(encoding="utf-8")), comments_of(path.read_text(encoding="utf-8")), path
            )
