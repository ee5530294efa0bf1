"""The builtins, methods and modules on numbers, text and files, against CPython."""

from probe_runner import ProbeCase


class NumbersAndText(ProbeCase):
    def test_numbers(self):
        self.assert_same("number_types")

    def test_str_and_bytes(self):
        self.assert_same("text_types")

    def test_formatting(self):
        self.assert_same("formatting")

    def test_codecs(self):
        self.assert_same("text_codecs")

    def test_files(self):
        self.assert_same("file_objects")

    def test_math(self):
        self.assert_same("math_module")

    def test_json_and_csv(self):
        self.assert_same("data_formats")

    def test_random_string_sys_and_time(self):
        self.assert_same("small_modules")
