"""The examples in the docs. An `eml` block must compile; a `python` block after it is its translation, and a `text`
block its output. A table headed "EML | Python" holds one translation a row."""

import re

from support import ROOT, WITH_PYTHON, CliTest

PAGES = ["tutorial.md", "language.md"]
EXAMPLE = re.compile(
    r"^```eml\n(.*?)^```\n(?:\n```python\n(.*?)^```\n)?(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE
)
TABLE = re.compile(r"^\| EML \| Python \|.*\n.*\n((?:\|.*\n)+)", re.MULTILINE)
ROW = re.compile(r"\| (`+) ?(.*?) ?\1 \| `(.*?)` \|")


class DocsTest(CliTest):
    def test_examples(self):
        for page in PAGES:
            examples = EXAMPLE.findall((ROOT / "docs" / page).read_text(encoding="utf-8"))
            self.assertGreater(len(examples), 4)
            for eml, python, output in examples:
                with self.subTest(eml):
                    self.assertTrue(python or output, "an example must show something")
                    self.write("example.eml", eml)
                    if python:
                        self.assertEqual(self.eml("transpile", "example.eml").stdout, python)
                    if output:
                        self.assertEqual(self.eml("run", "example.eml", env=WITH_PYTHON).stdout, output)

    def test_tables(self):
        pages = [(ROOT / page).read_text(encoding="utf-8") for page in ["docs/language.md", "embedded/guide.md"]]
        rows = "".join(TABLE.findall("".join(pages))).splitlines()
        self.assertGreater(len(rows), 20)
        for row in rows:
            with self.subTest(row):
                _, eml, python = ROW.match(row).groups()
                self.assertEqual(self.eml("transpile", "-", stdin=eml).stdout.splitlines()[-1], python)

    def test_the_guide_for_agents(self):
        guide = (ROOT / "embedded/guide.md").read_text(encoding="utf-8")
        ((eml, _, output),) = EXAMPLE.findall(guide)
        self.assertEqual(self.eml("run", self.write("example.eml", eml)).stdout, output)

    def test_every_diagnostic_code_is_listed(self):
        page = (ROOT / "docs/language.md").read_text(encoding="utf-8")
        for code in re.findall(r'"([EW]_[A-Z_]+)"', (ROOT / "src/base/diagnostic.cpp").read_text(encoding="utf-8")):
            self.assertIn(f"`{code}`", page)
