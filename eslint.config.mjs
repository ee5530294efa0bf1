import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", ".tools/", "editors/vscode/dist/"] },
  js.configs.recommended,
  { files: ["embedded/studio/*.js"], languageOptions: { globals: { ...globals.browser, CodeMirror: "readonly" } } },
  // Tests hand functions to the browser to run there.
  { files: ["tests/**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["editors/**", "scripts/**"], languageOptions: { globals: globals.node } },
];
