import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import test from "node:test";
import * as lsp from "vscode-languageserver-protocol/node";
import { eml } from "./support.mjs";

const uri = "file:///project/main.eml";
const textDocument = { uri };

/** Starts a server with `text` open. Each edit gives the diagnostics that follow it. */
async function open(t, text) {
  const server = spawn(eml, ["lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = lsp.createProtocolConnection(server.stdout, server.stdin);
  t.after(() => (connection.dispose(), server.kill()));
  let deliver;
  connection.onNotification(lsp.PublishDiagnosticsNotification.type, (params) => deliver(params.diagnostics));
  connection.listen();
  const notify = (kind, params) => new Promise((resolve) => ((deliver = resolve), connection.sendNotification(kind.type, params)));
  const capabilities = { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } };
  await connection.sendRequest(lsp.InitializeRequest.type, { processId: null, rootUri: null, capabilities });
  const editor = {
    server,
    connection,
    notify,
    text,
    diagnostics: await notify(lsp.DidOpenTextDocumentNotification, { textDocument: { uri, languageId: "eml", version: 1, text } }),
    ask: (kind, params = {}) => connection.sendRequest(kind.type, { textDocument, ...params }),
    /** The position of the first `needle`, counted as JavaScript does, in UTF-16 units. */
    at(needle) {
      const lines = editor.text.slice(0, editor.text.indexOf(needle)).split("\n");
      return { line: lines.length - 1, character: lines.at(-1).length };
    },
    apply(edits) {
      const offset = ({ line, character }) => editor.text.split("\n", line).reduce((sum, each) => sum + each.length + 1, character);
      for (const { range, newText } of edits.toReversed()) {
        editor.text = editor.text.slice(0, offset(range.start)) + newText + editor.text.slice(offset(range.end));
      }
      return notify(lsp.DidChangeTextDocumentNotification, { textDocument: { uri, version: 2 }, contentChanges: [{ text: editor.text }] });
    },
    rename: async (needle, newName) => editor.apply((await editor.ask(lsp.RenameRequest, { position: editor.at(needle), newName })).changes[uri]),
  };
  return editor;
}

test("positions are right after symbols and emoji, and a quick fix clears the diagnostic", async (t) => {
  const editor = await open(t, "3 ⇒ count\r\n'😀', Σ(i², i ∈ [1:cuont]) ⇒ r\r\n");
  const [{ range, message, severity }] = editor.diagnostics;
  assert.deepEqual([range.start, severity], [editor.at("cuont"), 2]);
  assert.match(message, /^W_UNDEFINED_NAME: /);
  const [action] = await editor.ask(lsp.CodeActionRequest, { range, context: { diagnostics: [] } });
  assert.deepEqual(await editor.apply(action.edit.changes[uri]), []);
  assert.match(editor.text, /\[1:count\]/);
});

test("half-typed code has diagnostics, completion, hover and an outline", async (t) => {
  const editor = await open(t, "class Box:\n    size^+1\n    def grow(self, step):\n        step + 1 => more\n        f(mo\nwith g() as h:\n    h^0\n");
  assert.deepEqual(editor.diagnostics.map(({ range }) => range.start), [editor.at("(mo")]);
  const labels = (await editor.ask(lsp.CompletionRequest, { position: { line: 4, character: 12 } })).map(({ label }) => label);
  for (const label of ["more", "step", "Box", "Σ", "@cold", "with", "pass", "len"]) assert.ok(labels.includes(label), label);
  assert.ok(!labels.includes("size"));
  assert.equal((await editor.ask(lsp.HoverRequest, { position: editor.at("h^0") })).contents.value, "```python\nprint(h)\n```");
  assert.equal(await editor.ask(lsp.HoverRequest, { position: { line: 99, character: 0 } }), null);
  const [box] = await editor.ask(lsp.DocumentSymbolRequest);
  assert.deepEqual([box.name, ...box.children.map(({ name }) => name)], ["Box", "size", "grow"]);
});

test("definition, references and rename follow scopes", async (t) => {
  const editor = await open(t, "import math\nx^+1\ndef f(x):\n    return f'😀{x}', math.pi\nf(x=x)^0('')\n");
  assert.deepEqual((await editor.ask(lsp.DefinitionRequest, { position: editor.at("x}") })).range.start, editor.at("x):"));
  const found = await editor.ask(lsp.ReferencesRequest, { position: editor.at("x^+"), context: { includeDeclaration: true } });
  assert.deepEqual(found.map(({ range }) => range.start), [editor.at("x^+"), editor.at("x)^0")]);
  await editor.rename("x=", "größe");
  await editor.rename("math.pi", "m");
  assert.equal(editor.text, "import math as m\nx^+1\ndef f(größe):\n    return f'😀{größe}', m.pi\nf(größe=x)^0('')\n");
  for (const name of ["m", "if", "a b"]) await assert.rejects(editor.rename("größe", name), /name/);
});

test("a member is renamed only if it is the file's own", async (t) => {
  const editor = await open(t, "class C:\n    def append(self):\n        1 => self.total\nC().total^0\n[].append(1)\n");
  await editor.rename("total", "all");
  assert.match(editor.text, /self\.all\nC\(\)\.all/);
  await assert.rejects(editor.rename("append", "add"), /outside/);
});

test("formatting, closing and shutting down", async (t) => {
  const editor = await open(t, "1=>x\r\ny ^0");
  await editor.apply(await editor.ask(lsp.DocumentFormattingRequest, { options: { tabSize: 4, insertSpaces: true } }));
  assert.equal(editor.text, "1 => x\r\ny^0\r\n");
  assert.deepEqual(await editor.notify(lsp.DidCloseTextDocumentNotification, { textDocument }), []);
  await editor.connection.sendRequest(lsp.ShutdownRequest.type);
  editor.connection.sendNotification(lsp.ExitNotification.type);
  assert.deepEqual(await once(editor.server, "exit"), [0, null]);
});

test("the server carries on after malformed messages", async (t) => {
  const editor = await open(t, "1 => x\n");
  editor.server.stdin.write("Content-Length: 5\r\n\r\n{nopeContent-Length: 2\r\n\r\n[]Content-Length: -1\r\n\r\n");
  await assert.rejects(editor.connection.sendRequest("no/such"), { code: lsp.ErrorCodes.MethodNotFound });
  await assert.rejects(editor.connection.sendRequest("textDocument/hover", {}), { code: lsp.ErrorCodes.InvalidParams });
  assert.match((await editor.ask(lsp.HoverRequest, { position: editor.at("x") })).contents.value, /x = 1/);
});
