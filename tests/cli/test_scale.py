"""Long lines, long lists and long chains take time and output in step with their size."""

import json
import resource

from support import CliTest

CPU_SECONDS = 5
MANY = 50_000


def limit_time():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def numbered(pattern, count, separator=""):
    return separator.join(pattern.format(i) for i in range(count))


class ScaleTest(CliTest):
    def output(self, source, *words):
        return self.eml(*words, stdin=source, preexec_fn=limit_time).stdout

    def warnings(self, source):
        return json.loads(self.output(source, "check", "--json", "-"))["files"][0]["diagnostics"]

    def ask_server(self, source, method, character):
        """The language server's answer about a place on the first line."""
        document = {"uri": "file:///a.eml", "text": source}
        params = {"textDocument": document, "position": {"line": 0, "character": character}}
        messages = [
            {"id": 1, "method": "initialize"},
            {"method": "textDocument/didOpen", "params": params},
            {"id": 2, "method": f"textDocument/{method}", "params": params},
            {"id": 3, "method": "shutdown"},
        ]
        framed = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in map(json.dumps, messages))
        return json.loads(self.output(framed, "lsp").split("Content-Length")[-2].split("\n\n")[1])["result"]

    def test_columns_on_one_long_line(self):
        last = self.warnings("'" + "é" * 2_000_000 + "';" + "u;" * 1000)[-1]
        self.assertEqual(last["column"], 2_000_004 + 999 * 2)
        last = self.ask_server("1 => x;" + "x, '😀';" * MANY, "references", 5)[-1]
        self.assertEqual(last["range"]["start"], {"line": 0, "character": 7 + (MANY - 1) * 8})

    def test_many_calls_of_one_function(self):
        self.assertEqual(self.warnings(f"def f({numbered('a{}=1', MANY, ',')}): pass\n" + "f()\n" * MANY), [])
        self.assertEqual(self.warnings("class C:\n" + numbered(" 1 => a{}\n", MANY) + "C()\n" * MANY), [])
        [missing] = self.warnings(f"def f({numbered('a{}', MANY, ',')}): pass\nf()\n")
        self.assertRegex(missing["message"], r"^f\(\) is missing 'a0', .*'a9' and more$")
        self.assertEqual(len(self.ask_server("def f(x): pass\n" + "f(x=1)\n" * MANY, "references", 6)), MANY)

    def test_many_updates_under_one_long_test(self):
        header = f"if [{'1,' * MANY}]:\n"
        self.assertEqual(self.warnings(header + " n^+1\n" + header + " n^+1\n" * MANY), [])

    def test_a_long_name_like_a_fresh_one(self):
        name = "_eml" + "_" * 1_000_000
        python = self.output(f"1 => {name} => sum\nΣ(i, i in [1:2])", "transpile", "-")
        self.assertTrue(python.startswith(f"from builtins import sum as {name}_sum\n"))

    def test_a_deep_tree_is_not_indented(self):
        for operator in [" + ", " and "]:
            source = operator.join("1" * 3000)
            self.assertEqual(self.output(source, "ast", "-").count("\n"), 1)
            call = {"id": 1, "method": "tools/call", "params": {"name": "parse", "arguments": {"source": source}}}
            self.assertEqual(self.output(json.dumps(call), "mcp").count('"NumberLiteral"'), 3000)

    def test_a_long_statement_is_not_quoted_whole_again_and_again(self):
        report = self.output("def f():\n" + numbered(" x{}^-1\n", MANY), "bugs", "--json", "-")
        self.assertLess(len(report), 20 << 20)
        self.assertRegex(json.loads(report)["bugs"][-1]["node"]["python"], r"(?s)^def f\(\):\n    x0 -= 1\n.*…$")
        tables = json.loads(self.output("1," * 5000 + " => " + numbered("a{},", 5000), "cts", "-"))
        self.assertEqual(tables["crossRefTable"]["a4999"], ["1," * 100 + "…"])

    def test_many_loops_over_one_name(self):
        offered = self.output("t = 0\nfor i in y:\n t += i\ni\n" * MANY, "suggest", "-")
        self.assertEqual(offered.count("candidate"), 1)

    def test_a_long_entry_in_the_repl(self):
        self.assertEqual(self.output("if 1:\n n^+0\n" + " n^+1\n" * MANY + "\nn\n", "repl"), f"{MANY}\n")
        self.assertEqual(self.output("len([\n" + " (1, 2),\n" * MANY + "])\n1\n", "repl"), f"{MANY}\n1\n")
