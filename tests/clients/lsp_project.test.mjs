import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import test from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as lsp from "vscode-languageserver-protocol/node";
import { eml } from "./support.mjs";

const hasLibrary = spawnSync(eml, ["run", "--engine=native", "-c", "import keyword"]).status === 0;
const needsLibrary = { skip: (!hasLibrary || "EML_SANITIZED" in process.env) && "needs CPython's library and the sandbox" };

const files = {
  "shop/__init__.eml": 'from .prices import total\nfrom . import cart\n__all__^+["total"]\n',
  "shop/prices.eml": 'def total(items, /, rate=0, *, rounded: bool = False) -> int:\n    "Adds up."\n    return Σ(i, i in items) + rate\n',
  "shop/cart.eml":
    "from shop import prices\nclass Cart:\n    def __init__(self, owner):\n        owner => self.owner\n        [] => self.items\n" +
    "    def cost(self):\n        return prices.total(self.items, rate=1)\nclass Gift(Cart):\n    def cost(self):\n        return super().cost() + 1\n",
  "report.py": "from shop import *\nfrom shop.prices import total as add\nclass Trip:\n    def cost(self): return total([1]) + add([2])\nTrip().cost()\n",
  "main.eml": "import report\nimport shop.cart\nfrom shop import total\nshop.cart.Gift('é') => gift\n(gift.cost() + total([3], rate=2))^0\n",
  ".venv/lib/python3.14/site-packages/other.py": "def total(): pass\n",
};

/** Writes the project to a new folder and starts a server there. A place is a file's name and some text in it. */
async function start(t, extra = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "eml é ")));
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  for (const [name, text] of Object.entries({ ...files, ...extra })) write(name, text);
  const env = { ...process.env, XDG_CACHE_HOME: path.join(root, ".cache") };
  const server = spawn(eml, ["lsp"], { stdio: ["pipe", "pipe", "inherit"], env });
  const connection = lsp.createProtocolConnection(server.stdout, server.stdin);
  t.after(() => (connection.dispose(), server.kill(), fs.rmSync(root, { recursive: true })));
  let deliver;
  connection.onNotification(lsp.PublishDiagnosticsNotification.type, (params) => deliver(params.diagnostics));
  connection.listen();
  await connection.sendRequest(lsp.InitializeRequest.type, { processId: null, rootUri: pathToFileURL(root).href, capabilities: {} });

  const uriOf = (name) => pathToFileURL(path.resolve(root, name)).href;
  const read = (name) => fs.readFileSync(path.resolve(root, name), "utf8");
  const notify = (kind, params) => new Promise((resolve) => ((deliver = resolve), connection.sendNotification(kind.type, params)));
  const open = (name, text = read(name)) => notify(lsp.DidOpenTextDocumentNotification, { textDocument: { uri: uriOf(name), languageId: "eml", version: 1, text } });
  const close = (name) => notify(lsp.DidCloseTextDocumentNotification, { textDocument: { uri: uriOf(name) } });
  async function askAt(kind, name, text, offset, params) {
    await open(name, text);
    const lines = text.slice(0, offset).split("\n");
    const position = { line: lines.length - 1, character: lines.at(-1).length };
    try {
      return await connection.sendRequest(kind.type, { textDocument: { uri: uriOf(name) }, position, ...params });
    } finally {
      await close(name);
    }
  }
  const ask = (kind, name, needle, params) => askAt(kind, name, read(name), read(name).indexOf(needle), params);
  /** Asks at the `|` of text that is added to a file and not saved. */
  const type = (kind, name, added) => askAt(kind, name, read(name) + added.replace("|", ""), read(name).length + added.indexOf("|"));
  const shown = ({ uri, range }) => `${path.relative(root, fileURLToPath(uri))}:${range.start.line + 1}`;
  return {
    connection, notify, open, read, write, uriOf, ask, type, shown,
    run: () => spawnSync(eml, ["run", "--engine=native", "main.eml"], { cwd: root, encoding: "utf8" }).stdout,
    definition: async (name, needle) => shown(await ask(lsp.DefinitionRequest, name, needle)),
    references: async (name, needle) => (await ask(lsp.ReferencesRequest, name, needle, { context: { includeDeclaration: true } })).map(shown),
    labels: async (name, added) => (await type(lsp.CompletionRequest, name, added)).map(({ label }) => label),
    async rename(name, needle, newName) {
      const { changes } = await ask(lsp.RenameRequest, name, needle, { newName });
      for (const [uri, edits] of Object.entries(changes)) {
        const lines = read(fileURLToPath(uri)).split("\n");
        for (const { range, newText } of edits.toReversed()) {
          const line = lines[range.start.line];
          lines[range.start.line] = line.slice(0, range.start.character) + newText + line.slice(range.end.character);
        }
        fs.writeFileSync(fileURLToPath(uri), lines.join("\n"));
      }
    },
  };
}

test("definition follows imports, packages and classes", async (t) => {
  const editor = await start(t, { "loop.eml": "from loop import a\nfrom loop import *\nclass B(B): pass\nB().c\nb^0\n" });
  for (const [name, needle, expected] of [
    ["main.eml", "total([3]", "shop/prices.eml:1"],
    ["main.eml", "rate=", "shop/prices.eml:1"],
    ["main.eml", "Gift", "shop/cart.eml:8"],
    ["main.eml", "cost", "shop/cart.eml:9"],
    ["main.eml", "cart\n", "shop/cart.eml:1"],
    ["main.eml", "shop import", "shop/__init__.eml:1"],
    ["main.eml", "report", "report.py:1"],
    ["report.py", "add([", "shop/prices.eml:1"],
    ["report.py", "total([", "shop/prices.eml:1"],
    ["shop/cart.eml", "cost() + 1", "shop/cart.eml:6"],
    ["shop/cart.eml", "items, rate", "shop/cart.eml:5"],
    ["shop/__init__.eml", "cart", "shop/cart.eml:1"],
    ["loop.eml", "a\n", "loop.eml:1"],
  ]) {
    assert.equal(await editor.definition(name, needle), expected, needle);
  }
  for (const needle of ["c\n", "b^0"]) assert.equal(await editor.ask(lsp.DefinitionRequest, "loop.eml", needle), null);
});

test("a change on disk is seen, and an unsaved one wins", async (t) => {
  const editor = await start(t);
  assert.equal(await editor.definition("main.eml", "total([3]"), "shop/prices.eml:1");
  editor.write("shop/prices.eml", "\n" + files["shop/prices.eml"]);
  assert.equal(await editor.definition("main.eml", "total([3]"), "shop/prices.eml:2");
  await editor.open("shop/prices.eml", "\n\n" + files["shop/prices.eml"]);
  assert.equal(await editor.definition("main.eml", "total([3]"), "shop/prices.eml:3");
});

test("references cover the project, and tell classes apart", async (t) => {
  const editor = await start(t);
  assert.deepEqual(await editor.references("shop/prices.eml", "total"), [
    "main.eml:3", "main.eml:5", "report.py:2", "report.py:4", "shop/__init__.eml:1", "shop/__init__.eml:3", "shop/cart.eml:7", "shop/prices.eml:1",
  ]);
  assert.deepEqual(await editor.references("main.eml", "cost"), ["main.eml:5", "shop/cart.eml:6", "shop/cart.eml:9", "shop/cart.eml:10"]);
});

test("a program runs the same after renames across its files", async (t) => {
  const editor = await start(t);
  assert.equal(editor.run(), "7\n");
  await editor.rename("main.eml", "total([3]", "amount");
  await editor.rename("main.eml", "rate", "fee");
  await editor.rename("main.eml", "cost", "price");
  await editor.rename("main.eml", "Gift", "Present");
  await editor.rename("report.py", "add([", "plus");
  assert.equal(editor.read("report.py"), files["report.py"].replaceAll("total", "amount").replaceAll("add", "plus"));
  for (const name of ["main.eml", "shop/cart.eml", "shop/__init__.eml", "shop/prices.eml"]) assert.doesNotMatch(editor.read(name), /total|rate|cost|Gift/);
  assert.equal(editor.run(), "7\n");
});

test("a rename that could break another file is refused", async (t) => {
  const editor = await start(t);
  await assert.rejects(editor.rename("shop/prices.eml", "total", "gift"), /would change/);
  editor.write("half.eml", "from shop.prices import total\ntotal(1 +\n");
  await assert.rejects(editor.rename("shop/prices.eml", "total", "amount"), /half.eml/);
});

test("an object of unknown class ties the classes that it could have", async (t) => {
  const editor = await start(t, { "any.eml": "def bill(thing):\n    return thing.cost()\n" });
  await editor.rename("main.eml", "cost", "price");
  for (const name of ["any.eml", "report.py", "shop/cart.eml"]) assert.doesNotMatch(editor.read(name), /cost/);
});

test("completion knows modules, objects and imports", async (t) => {
  const editor = await start(t);
  assert.deepEqual(await editor.labels("main.eml", "gift.|"), ["cost", "__init__", "owner", "items"]);
  assert.deepEqual(await editor.labels("main.eml", "if shop.cart.Cart('a)').ow|"), ["__init__", "owner", "items", "cost"]);
  assert.deepEqual(await editor.labels("shop/cart.eml", "    def more(self):\n        self.|"), ["cost", "more", "__init__", "owner", "items"]);
  assert.deepEqual(await editor.labels("main.eml", "import shop.|"), ["cart", "prices"]);
  assert.deepEqual(await editor.labels("shop/cart.eml", "from .prices import (\n    to|"), ["total"]);
  const modules = await editor.labels("main.eml", "import |");
  for (const name of ["shop", "report", "other", "math"]) assert.ok(modules.includes(name), name);
  assert.ok((await editor.labels("report.py", "tot|")).includes("total"));
  assert.ok((await editor.labels("main.eml", "total([], ro|")).includes("rounded="));
});

test("packages are found in the environment that a run would use", async (t) => {
  const editor = await start(t, {
    "job/venv/pyvenv.cfg": "",
    "job/venv/lib/python3.14/site-packages/installed.py": "",
    "job/task.eml": "",
  });
  assert.ok((await editor.labels("job/task.eml", "import |")).includes("installed"));
  assert.ok(!(await editor.labels("main.eml", "import |")).includes("installed"));
});

test("signature help follows the argument being typed", async (t) => {
  const editor = await start(t, { "p.py": "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int\n    y: int = 0\n" });
  const total = "total(items, /, rate=0, *, rounded: bool = False) -> int";
  for (const [typed, label, active] of [
    ["total(|", total, 0],
    ["total^+([1, (2|", total, 0],
    ["shop.total(['a,', 2], |)", total, 1],
    ["total([],\n      rounded=|", total, 2],
    ["shop.cart.Gift(|", "Gift(owner)", 0],
    ["total(gift.cost(|", "cost()", 0],
    ["import p\np.P(1, |", "P(x: int, y: int = 0)", 1],
  ]) {
    const help = await editor.type(lsp.SignatureHelpRequest, "main.eml", typed);
    assert.deepEqual([help.signatures[0].label, help.activeParameter], [label, active], typed);
  }
  assert.equal((await editor.type(lsp.SignatureHelpRequest, "main.eml", "total(|")).signatures[0].documentation, "Adds up.");
  for (const typed of ["total([])|", "unknown(|", "def total(|"]) assert.equal(await editor.type(lsp.SignatureHelpRequest, "main.eml", typed), null);
});

test("workspace symbols come closest first", async (t) => {
  const editor = await start(t);
  const find = async (query) => (await editor.connection.sendRequest(lsp.WorkspaceSymbolRequest.type, { query })).map(({ name, location }) => `${name} ${editor.shown(location)}`);
  assert.deepEqual(await find("total"), ["total shop/prices.eml:1"]);
  assert.deepEqual(await find("T"), ["Trip report.py:3", "total shop/prices.eml:1", "gift main.eml:4", "cost report.py:4", "Cart shop/cart.eml:2", "__init__ shop/cart.eml:3", "cost shop/cart.eml:6", "Gift shop/cart.eml:8", "cost shop/cart.eml:9"]);
  assert.deepEqual(await find("crt"), ["Cart shop/cart.eml:2"]);
});

test("the standard library can be read, completed and called", needsLibrary, async (t) => {
  const editor = await start(t, { "a.eml": "import json, math, os\nfrom os.path import join\njson.JSONDecoder().decode(join(math.sqrt(len('')), os.getcwd()))\n" });
  const lineOf = async (name, needle) => {
    const { uri, range } = await editor.ask(lsp.DefinitionRequest, name, needle);
    return [fileURLToPath(uri), editor.read(fileURLToPath(uri)).split("\n")[range.start.line].trim()];
  };
  for (const [needle, file, line] of [
    ["decode(", "json/decoder.py", "def decode("],
    ["join(", "posixpath.py", "def join("],
    ["sqrt", "math.py", "def sqrt(x, /):"],
    ["len", "builtins.py", "def len("],
    ["getcwd", "posix.py", "def getcwd("],
  ]) {
    const found = await lineOf("a.eml", needle);
    assert.ok(found[0].endsWith(file) && found[1].startsWith(line), found.join(" "));
  }
  const [decoder] = await lineOf("a.eml", "decode(");
  assert.match((await lineOf(decoder, "scanner\n"))[0], /json\/scanner.py$/);
  for (const [typed, label] of [["math.|", "pi"], ["os.path.|", "basename"], ["os.|", "listdir"], ["'a'.|", "upper"], ["from collections import |", "deque"], ["import json.|", "tool"]]) {
    assert.ok((await editor.labels("a.eml", typed)).includes(label), typed);
  }
  assert.match((await editor.type(lsp.SignatureHelpRequest, "a.eml", "json.dumps(|")).signatures[0].label, /^dumps\(obj, \*, skipkeys=False/);
  await assert.rejects(editor.rename("a.eml", "decode(", "read"), /project/);
  await editor.rename("a.eml", "join(", "glue");
  assert.match(editor.read("a.eml"), /import join as glue\n.*glue\(/);
});

test("a lone surrogate does not drop an edit", async (t) => {
  const editor = await start(t);
  await editor.open("main.eml", "1 => x\n");
  const textDocument = { uri: editor.uriOf("main.eml"), version: 2 };
  const text = "'\ud83d \\ud83d \ude00😀', missing => x\n";
  const diagnostics = await editor.notify(lsp.DidChangeTextDocumentNotification, { textDocument, contentChanges: [{ text }] });
  assert.deepEqual(diagnostics.map(({ range }) => range.start.character), [text.indexOf("missing")]);
  await assert.rejects(editor.connection.sendRequest("a\ud83d\0\udc00"), { message: "unknown method a\ud83d\0\udc00" });
});
