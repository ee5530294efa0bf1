import os
import re
import subprocess

from support import ROOT, CliTest


class CommandLineTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("a.eml", "1^0\n")

    def commands(self):
        listing = self.eml("help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def test_help_and_version(self):
        for words in [(), ("help",), ("-h",), ("--help",)]:
            self.assertIn("Usage: eml COMMAND", self.eml(*words).stdout)
        self.assertRegex(self.eml("--version").stdout, r"^eml \d+\.\d+\.\d+\n$")
        self.assertEqual(self.eml("trace", "--help").stdout, self.eml("help", "trace").stdout)

    def test_unknown_command_is_an_error_with_help(self):
        done = self.eml("a.eml", status=1)
        self.assertIn("eml run a.eml", done.stderr)
        self.assertIn("Commands:", done.stdout)

    def test_flags_go_anywhere_and_take_either_form(self):
        expected = self.eml("trace", "--deterministic", "--only=output", "a.eml").stdout
        self.assertEqual(self.eml("trace", "a.eml", "-deterministic", "-only", "output").stdout, expected)

    def test_misuse_is_one_line(self):
        for words, complaint in [
            (["trace"], "needs a file"),
            (["trace", "a.eml", "b.eml"], "unexpected argument 'b.eml'"),
            (["trace", "a.eml", "--fast"], "unknown flag --fast"),
            (["trace", "a.eml", "--out"], "--out needs a value"),
            (["trace", "a.eml", "--run=yes"], "--run takes no value"),
            (["trace", "a.eml", "--max-steps=ten"], "whole number"),
            (["run", "--engine=fast", "a.eml"], "auto|native|python"),
            (["run", "--fast", "a.eml"], "unknown flag --fast"),
            (["run", "missing.eml"], "cannot read missing.eml: No such file"),
            (["run", "."], "holds no __main__"),
            (["studio", "--port=99999"], "from 0 to 65535"),
        ]:
            with self.subTest(words):
                done = self.eml(*words, status=1)
                self.assertIn(complaint, done.stderr)
                self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1))

    def test_out_makes_folders_and_keeps_links_and_permissions(self):
        self.assertEqual(self.eml("case", "a.eml", "-o", "x/y/a.md").stdout, "wrote x/y/a.md\n")
        (self.folder / "x/y/a.md").write_text("old")
        (self.folder / "x/y/a.md").chmod(0o640)
        (self.folder / "link.md").symlink_to("x/y/a.md")
        self.eml("case", "a.eml", "-o", "link.md")
        self.assertIn("## EML", self.read("x/y/a.md"))
        self.assertEqual((self.folder / "x/y/a.md").stat().st_mode & 0o777, 0o640)
        self.assertEqual(self.files(), ["a.eml", "link.md", "x", "x/y", "x/y/a.md"])

    def test_out_never_overwrites_the_input(self):
        os.link(self.folder / "a.eml", self.folder / "same")
        for command in ["case", "trace"]:
            self.assertIn("would overwrite", self.eml(command, "a.eml", "--out", "same", status=1).stderr)
        self.assertEqual(self.read("a.eml"), "1^0\n")

    def test_a_full_disk_is_an_error(self):
        self.write("a.py", "print(1)\n")
        inputs = {"repl": "1^0\n", "fmt": "1^0\n", "mcp": "?\n", "lsp": "Content-Length: 1\r\n\r\n?"}
        operands = {"compress": "a.py", "suggest": "a.py", "fmt": "-", "studio": "--port=0", "test": "--dir=."}
        operands |= dict.fromkeys(["repl", "mcp", "lsp", "help"], "--")
        for command in self.commands():
            words = [command, operands.get(command, "a.eml")]
            with self.subTest(command), open("/dev/full", "w") as full:
                done = self.eml(*words, stdin=inputs.get(command, ""), stdout=full, status=1)
                self.assertIn("No space left", done.stderr)
                if "--out" in self.eml("help", command).stdout:
                    self.assertIn("No space left", self.eml(*words, "--out=/dev/full", status=1).stderr)

    def test_out_must_name_a_file(self):
        self.assertIn("Is a directory", self.eml("transpile", "a.eml", "--out", "new/", status=1).stderr)
        self.assertEqual(self.files(), ["a.eml"])

    def test_bash_completes_commands_flags_and_choices(self):
        script = self.eml("help", "--completions=bash").stdout
        for typed, expected in [
            ("tra", {"trace", "transpile"}),
            ("help tra", {"trace", "transpile"}),
            ("run --s", {"--sandbox", "--stdin"}),
            ("ast --o", {"--out"}),
            ("run --jit = a", {"always"}),
            ("check --std = 1", {"1.0"}),
        ]:
            call = f'COMP_WORDS=(eml {typed}); COMP_CWORD={len(typed.split())}; _eml; echo "${{COMPREPLY[@]}}"'
            offered = subprocess.run(["bash", "-c", script + call], capture_output=True, text=True, check=True).stdout
            self.assertEqual(set(offered.split()), expected)

    def test_every_command_and_flag_is_documented(self):
        page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
        manual = self.eml("help", "--man").stdout.replace("\\-", "-")
        for command in self.commands():
            flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.eml(command, "--help").stdout, re.MULTILINE)
            for word in [command, *flags]:
                with self.subTest(command=command, word=word):
                    self.assertTrue(f"`{word}" in page and word in manual)
