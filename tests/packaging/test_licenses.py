import re
import unittest

from shipping import EML, ROOT, run


class LicensesTest(unittest.TestCase):
    def test_all_that_the_notice_lists_has_its_text(self):
        text = run(EML, "help", "--licenses").stdout
        self.assertNotIn("MISSING", text)
        titles = "\n".join(re.findall(r"^={100}\n(.*)\n={100}$", text, re.MULTILINE))
        listed = re.findall(r"^  (\S.*?)(?: \(.*?\))?  ", (ROOT / "NOTICE").read_text(encoding="utf-8"), re.MULTILINE)
        self.assertGreater(len(listed), 15)
        for name in ", ".join(listed).split(", "):
            self.assertIn(name, titles)
        for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION LICENSE", "Boost Software"):
            self.assertIn(words, text)

    def test_the_notice_lists_every_library_that_is_linked(self):
        notice = (ROOT / "NOTICE").read_text(encoding="utf-8").lower()
        other_names = {"z": "zlib", "bz2": "bzip2", "crypto": "openssl", "tinfo": "terminfo"}
        for name in re.findall(r"lib(\w+)\.a", (ROOT / "cmake/dependencies.cmake").read_text(encoding="utf-8")):
            self.assertIn(other_names.get(name, name), notice)
