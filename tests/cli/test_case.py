from support import CliTest

PAGE = """# Doubling

Two lines of prose.

## EML

```eml
# Doubling
# Two lines
# of prose.
(21 * 2)^0
```

## Python (deterministic transpilation)

```python
print(21 * 2)
```

## stdout (executed)

```text
42
```

## Round-trip

`ok: true` — round-trip fixpoint reached (python1 == python2)

## Trace event types

eml:run:start · eml:output · eml:run:done
"""


class CaseTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("a.eml", "# Doubling\n# Two lines\n# of prose.\n(21 * 2)^0\n")

    def test_page(self):
        self.assertEqual(self.eml("case", "a.eml").stdout, PAGE)

    def test_a_readme_gives_the_title(self):
        self.write("README.md", b"\xef\xbb\xbf# Example 12 \xe2\x80\x94 Twice\r\n\r\nOne\r\ntwo.\r\n\r\nThree.\r\n")
        self.assertTrue(self.eml("case", "a.eml").stdout.startswith("# Twice\n\nOne two.\n\n## EML\n"))

    def test_check_names_each_stale_part(self):
        self.eml("case", "--check", self.write("a.md", PAGE.replace("\n", "\r\n").encode()))
        for old, new, sections in [
            ("\n42\n", "\n43\n", ["stdout (executed)"]),
            ("(21 * 2)^0", "(20 * 2)^0", ["Python (deterministic transpilation)", "stdout (executed)"]),
            ("ok: true", "ok: false", ["Round-trip"]),
            (" · eml:output", "", ["Trace event types"]),
        ]:
            done = self.eml("case", "--check", self.write("a.md", PAGE.replace(old, new)), status=1)
            self.assertEqual(done.stderr.splitlines(), [f"a.md: stale: {section}" for section in sections])

    def test_check_against_the_file_covers_the_source_and_title(self):
        self.eml("case", "a.eml", "--check", self.write("a.md", PAGE))
        self.write("a.eml", "# Twice\n(21 * 2)^0\n")
        done = self.eml("case", "a.eml", "--check", "a.md", status=1)
        self.assertEqual(done.stderr, "a.md: stale: title\na.md: stale: EML\n")

    def test_backticks_cannot_break_a_fence(self):
        self.write("a.eml", '# <b>\n"""\n````\n## Round-trip\n```"""^0\n')
        self.eml("case", "a.eml", "--out", "a.md")
        self.assertIn("\n`````text\n\n````\n## Round-trip\n```\n`````\n", self.read("a.md"))
        self.assertTrue(self.read("a.md").startswith("# \\<b>\n"))
        self.eml("case", "--check", "a.md")

    def test_a_run_that_stopped_early_says_so(self):
        reasons = {"1 / 0": "ZeroDivisionError", "import sqlite3": "needs Python", "while 1: pass": "StepLimit"}
        for code, reason in reasons.items():
            self.eml("case", self.write("a.eml", f"1^0\n{code}\n"), "-o", "a.md")
            self.assertRegex(self.read("a.md"), f"The run stopped early.*{reason}")
            self.eml("case", "--check", "a.md")

    def test_what_is_not_a_case(self):
        self.assertIn("not a case page", self.eml("case", "--check", "a.eml", status=1).stderr)
        self.assertEqual(self.eml("case", self.write("a.eml", "x = 5\n"), status=1).stdout, "")

    def test_a_wrapped_comment_gives_its_first_sentence(self):
        self.write("a.eml", "#!/usr/bin/env eml\n# A title that\n# runs on. The\n# rest.\n#\n# Not this.\n1^0\n")
        self.assertTrue(self.eml("case", "a.eml").stdout.startswith("# A title that runs on.\n\nThe rest.\n\n## EML\n"))
