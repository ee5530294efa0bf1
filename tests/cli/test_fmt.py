"""fmt."""

import resource
import textwrap

from support import CliTest

LONG = "a_rather_long_name_that_fills_the_line"


class FmtTest(CliTest):
    def assert_formats(self, source, expected, *flags):
        expected = textwrap.dedent(expected)
        self.assertEqual(self.eml("fmt", "-", *flags, stdin=source).stdout, expected)
        self.assertEqual(self.eml("fmt", "-", *flags, stdin=expected).stdout, expected)

    def test_spacing_changes_and_notation_stays(self):
        self.assert_formats(
            "\n\nx ^+ 1;1=>y\nif(x=y):  # why\n\n  f^+( 'a',r₁ )⇒z\n  # last\nelse:a+b^0\n",
            "x^+1\n1 => y\nif x = y:  # why\n    f^+('a', r₁) ⇒ z\n    # last\nelse:\n    (a + b)^0\n",
        )

    def test_long_lines_wrap(self):
        self.assert_formats(
            f"f({LONG}, {LONG}, {LONG}) => x\n{LONG} + {LONG} * 2 + {LONG} => y\n[1, 2,]",
            f"""\
            f(
                {LONG},
                {LONG},
                {LONG},
            ) => x
            (
                {LONG}
                + {LONG} * 2
                + {LONG}
            ) => y
            [
                1,
                2,
            ]
            """,
        )

    def test_adjacent_strings_are_measured_as_they_will_be_printed(self):
        others = ", 'a_short_string'" * 7
        for first, lines in (("'sixteen''_wide'", 10), ("'sixteen'  'wide'", 4)):
            once = self.eml("fmt", "-", stdin=f"[{first}{others}]\n").stdout
            self.assertEqual(once.count("\n"), lines)
            self.assertEqual(self.eml("fmt", "-", stdin=once).stdout, once)

    def test_display_forms(self):
        plain = "SUM(i^2 * -k, i in [1:n]) >= 1 and not m^T => r\n'a => b'^0\n"
        fancy = "Σ(i² × −k, i ∈ [1:n]) ≥ 1 ∧ ¬mᵀ ⇒ r\n'a => b'⁰\n"
        self.assert_formats(plain, fancy, "--unicode")
        self.assert_formats(fancy, plain, "--ascii")

    def test_check_and_diff_change_nothing(self):
        self.write("a.eml", "1^0\n2=>x")
        self.assertEqual(self.eml("fmt", "--check", ".", status=1).stdout, "would reformat ./a.eml\n")
        self.assertEqual(
            self.eml("fmt", "--diff", "a.eml", status=1).stdout,
            "--- a.eml\n+++ a.eml\n@@ -1,2 +1,2 @@\n 1^0\n-2=>x\n\\ No newline at end of file\n+2 => x\n",
        )
        self.assertEqual(self.read("a.eml"), "1^0\n2=>x")
        self.eml("fmt", "a.eml")
        self.assertEqual(self.eml("fmt", "--check", "a.eml").stdout, "")

    def test_a_file_keeps_its_line_endings(self):
        self.eml("fmt", self.write("a.eml", b"\xef\xbb\xbf1=>x\r\nx^0\r\n"))
        self.assertEqual((self.folder / "a.eml").read_bytes(), b"\xef\xbb\xbf1 => x\r\nx^0\r\n")

    def test_a_file_with_errors_is_left_alone(self):
        self.write("bad.eml", "1=>x\nf(\n")
        self.write("good.eml", "1=>x\n")
        self.eml("fmt", "bad.eml", "good.eml", status=1)
        self.assertEqual([self.read("bad.eml"), self.read("good.eml")], ["1=>x\nf(\n", "1 => x\n"])

    def test_a_file_that_cannot_be_written_in_full_is_left_alone(self):
        self.write("a.eml", "1=>x\n" * 100)
        done = self.eml("fmt", "a.eml", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)))
        self.assertIn("cannot write a.eml", done.stderr)
        self.assertEqual((self.files(), self.read("a.eml")), (["a.eml"], "1=>x\n" * 100))
