"""What release 0.1 stored still opens, and what it answered is still answered.

Its binary wrote the samples in release_0_1, so they are never regenerated. They leave out descriptions, versions and
random identifiers.
"""

import http.client
import json
import re
import shutil
from pathlib import Path

from support import CliTest, needs_sandbox

SAMPLES = Path(__file__).with_name("release_0_1")


def records(name):
    return [json.loads(line) for line in (SAMPLES / name).read_text(encoding="utf-8").splitlines()]


def parsed(text):
    """JSON as its value, JSON lines as a list, and any other text as it is."""
    for parse in (json.loads, lambda text: [json.loads(line) for line in text.splitlines()]):
        try:
            return parse(text)
        except ValueError:
            pass
    return text


def by_name(answer):
    """Makes each list of tools an object, since there may be more of them now."""
    if not isinstance(answer, dict):
        return answer
    if isinstance(tools := answer.get("tools"), list):
        return answer | {"tools": {tool["name"] if isinstance(tool, dict) else tool: tool for tool in tools}}
    return {key: by_name(value) for key, value in answer.items()}


class ReleaseTest(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(SAMPLES, self.folder, dirs_exist_ok=True)

    def assert_keeps(self, old, new, place="answer"):
        """An object may have gained fields. Nothing else may differ."""
        self.assertIs(type(new), type(old), place)
        if isinstance(old, dict):
            for key in old:
                self.assertIn(key, new, place)
                self.assert_keeps(old[key], new[key], f"{place}.{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), place)
            for index, pair in enumerate(zip(old, new, strict=True)):
                self.assert_keeps(*pair, f"{place}[{index}]")
        else:
            self.assertEqual(new, old, place)

    def test_commands_answer_as_they_did(self):
        for old in records("commands.jsonl"):
            with self.subTest(old["command"]):
                done = self.eml(*old["command"].split(), status=old["status"])
                self.assert_keeps(old["output"], parsed(done.stdout))

    def test_every_command_keeps_its_flags(self):
        for old in records("flags.jsonl"):
            listed = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", self.eml(old["command"], "--help").stdout)
            self.assertLessEqual(set(old["flags"]), set(listed), old["command"])

    def test_a_trace_is_written_alike_and_can_be_continued(self):
        old = records("trace.jsonl")
        self.assert_keeps(old, parsed(self.eml("trace", "stock.eml", "--deterministic").stdout))
        self.eml("bugs", "faulty.eml", "--trace", "trace.jsonl")
        continued = parsed(self.read("trace.jsonl"))
        self.assertEqual(continued[: len(old)], old)
        self.assertEqual(continued[-1]["type"], "eml:bug:summary")

    def test_a_crystal_cache_is_read_and_added_to(self):
        [(key, count)] = json.loads(self.read("crystal.json"))["entries"].items()
        price = json.loads(self.eml("cts", "stock.eml", "--cache=crystal.json").stdout)["functions"][0]
        self.assertEqual((price["astHash"], price["cached"]), (key, True))
        self.eml("crystallize", "stock.eml", "--cache=crystal.json")
        self.assertEqual(json.loads(self.read("crystal.json"))["entries"], {key: count + 1})

    def test_case_pages_are_not_stale(self):
        for name in ("stock", "faulty"):
            self.eml("case", f"{name}.eml", "--check", f"{name}.md")

    @needs_sandbox
    def test_the_mcp_tools(self):
        old = records("mcp.jsonl")
        requests = "".join(json.dumps(each["request"]) + "\n" for each in old)
        replies = {reply["id"]: reply for reply in parsed(self.eml("mcp", stdin=requests).stdout)}
        for each in old:
            with self.subTest(each["request"]):
                result = replies[each["request"]["id"]]["result"]
                self.assert_keeps(each["result"], by_name(result))

    @needs_sandbox
    def test_the_studios_routes(self):
        port = int(re.search(r"127\.0\.0\.1:(\d+)", self.start("studio", "--port=0").stdout.readline())[1])
        for old in records("routes.jsonl"):
            with self.subTest(f"{old['method']} {old['path']}"):
                connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
                self.addCleanup(connection.close)
                connection.request(old["method"], old["path"], old["body"] and json.dumps(old["body"]))
                response = connection.getresponse()
                self.assertEqual(response.status, old["status"])
                if old["answer"] is not None:
                    self.assert_keeps(old["answer"], by_name(parsed(response.read().decode())))
