// Runs the grammar through the engine that VS Code uses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import test from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync(new URL("syntaxes/eml.tmLanguage.json", import.meta.url), "utf8")),
});
const grammar = await registry.loadGrammar("source.eml");

for (const [line, piece, scope] of [
  ["Σ(i², i ∈ [1:n]) ⇒ r", "Σ", "support.function"],
  ["Σ(i², i ∈ [1:n]) ⇒ r", "²", "keyword.operator.power"],
  ["Σ(i², i ∈ [1:n]) ⇒ r", "⇒", "keyword.control.assignment"],
  ["x^0", "^0", "keyword.control.output"],
  ["x^0.5 => y", "0.5", "constant.numeric"],
  ["x^+1 # a => b", "#", "comment.line.number-sign"],
  ['"a => # b" => s', "#", "string.quoted"],
  ['f"{x:#x} {a xor b}"', "xor", "keyword.operator.word"],
  ["@cold", "@cold", "entity.name.function.decorator"],
  ["def area(r):", "area", "entity.name.function"],
]) {
  test(`${piece} in ${line}`, () => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, textmate.INITIAL);
    const token = tokens.findLast(({ startIndex }) => startIndex <= line.indexOf(piece));
    assert.equal(token.scopes.at(-1), `${scope}.eml`);
    assert.equal(ruleStack.depth, 1);
  });
}
