const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function activate() {
  const command = vscode.workspace.getConfiguration("eml").get("path", "eml");
  client = new LanguageClient("eml", "EML", { command, args: ["lsp"] }, { documentSelector: [{ language: "eml" }] });
  await client.start();
}

/** @returns {Promise<void>} */
async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
