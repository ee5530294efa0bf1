import { fileURLToPath } from "node:url";

export const eml = process.env.EML ?? fileURLToPath(new URL("../../build/eml", import.meta.url));

/** Programs that a server must stop, each with the codes that may report it. */
export const abuses = [
  ["while True:\n    pass\n", /StepLimitExceeded/],
  ['"x" * 10**11 => s\n', /MemoryError/],
  ["[0] => xs\nwhile True:\n    xs + xs => xs\n", /MemoryError/],
  ['while True:\n    ("x" * 1000)^0\n', /E_RESOURCE_LIMIT/],
  ['while True:\n    ""^0\n    ""^0("\\n" * 9)\n', /E_RESOURCE_LIMIT/],
  ["9**9**9 => n\n", /E_RESOURCE_LIMIT|MemoryError/],
];
