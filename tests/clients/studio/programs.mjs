// Seeded Python programs that change, share and rebind values in every kind of scope.

const kPrelude = `class Box:
    made = 0
    def __init__(self, item):
        self.item = item
        Box.made += 1
    def swap(self, item):
        old, self.item = self.item, item
        return old
    def __enter__(self):
        return self.item
    def __exit__(self, kind, error, traceback):
        return True
n, m, xs, ys, d, s, box = 1, 2, [1, 2], [], {"k": 0}, {1}, Box(0)
`;

export function generateProgram(seed) {
  let state = seed * 7919 + 1;
  const below = (limit) => {
    state = state * 48271 % 2147483647;
    return (state >> 4) % limit;
  };
  const pick = (...choices) => choices[below(choices.length)];
  const indented = (lines) => lines.map((line) => `    ${line}`);
  const functions = [];
  const generators = [];

  const integer = () => pick("n", "m");
  const list = () => pick("xs", "ys");
  const number = () => pick(integer(), `${below(9)}`, `(${integer()} + ${below(9)}) % 7`, `len(${list()})`,
    functions.length ? `${pick(...functions)}(${integer()}, ${list()})` : "3");
  const value = () => pick(number(), number(), list(), "d", "box", `[${number()}]`, `(${integer()}, ${list()})`, `"é" * ${below(3)}`,
    `${integer()} / 4`, "None", `2 ** 70 + ${integer()}`, `Box(${list()})`);

  const simple = () => pick(
    () => `${integer()} = ${number()}`, () => `${integer()} += 1`, () => `${list()}.append(${value()})`,
    () => `${list()}.insert(0, ${value()})`, () => `${list()}[:1] = []`, () => `${list()} += [${value()}]`,
    () => `${list()} = ${list()}`, () => `${list()} = ${list()} + [${value()}]`, () => "xs, ys = ys, xs",
    () => `d[${pick('"k"', integer(), "(1, 2)")}] = ${value()}`, () => `d.pop(${pick('"k"', integer())}, None)`,
    () => `s ^= {${number()}}`, () => `box.${pick("item", "other")} = ${value()}`, () => `t = box.swap(${value()})`,
    () => `t = ${value()}; del t`, () => `print(${integer()})`, () => `t = [${pick("n", "j")} * 2 for ${pick("n, j", "j, n")} in [(1, 2), (3, 4)]]`,
    () => `t = {j: [k for k in range(j)] for j in range(3) if j != ${integer()}}`,
    () => `${integer()} = ${pick("sum", "max", "any")}(j + m for j in range(2)) + 0`,
    () => `t = sorted(s, key=lambda j: -j - ${integer()})`,
    () => (generators.length ? `g = ${pick(...generators)}(${integer()}, ${list()}); t = next(g); t = list(g)` : "pass"),
  )();

  const block = (depth, count = 1 + below(3)) => Array.from({ length: count }, () => statement(depth)).flat();
  const statement = (depth) => {
    const body = () => indented(block(depth - 1));
    if (depth === 0 || below(3) > 0) return [simple()];
    return pick(
      () => [`if ${number()} % 2:`, ...body(), "else:", ...body()],
      () => [`for i in range(${below(3)}):`, ...body()],
      () => [`for i in ${generators.length ? `${pick(...generators)}(m, ys)` : '"ab"'}:`, ...body()],
      () => ["try:", ...body(), `    t = 1 // (${integer()} % 2)`, "except ZeroDivisionError as error:", ...body()],
      () => ["try:", ...body(), "finally:", ...body()],
      () => ["try:", `    t = [1 // j for j in (1, ${below(2)})]`, "    box.swap()", "except (ZeroDivisionError, TypeError):", ...body()],
      () => [`w${depth} = 0`, `while w${depth} < 3:`, `    w${depth} += 1`, `    if w${depth} == 2:`, `        ${pick("break", "continue")}`, ...body()],
      () => [`match (${integer()}, ${list()}):`, "    case (1, [first, *rest]):", ...indented(body()), "    case (first, _):", ...indented(body())],
      () => ["with box as t:", ...body()],
    )();
  };

  const lines = [];
  for (let i = 0; i < 3; i += 1) {
    const isGenerator = below(3) === 0;
    const inner = ["def inner():", ...indented(["nonlocal n, xs", "global m, ys, s", ...block(0)]), "inner()"];
    const body = ["global m, ys, s", ...block(1), ...isGenerator ? [pick(`yield ${value()}`, `yield from (${value()}, n)`)] : [], ...below(2) ? inner : block(0)];
    lines.push(`def f${i}(n, xs):`, ...indented([...body, isGenerator ? "yield n" : "return n % 5"]));
    (isGenerator ? generators : functions).push(`f${i}`);
  }
  return `${kPrelude}${[...lines, ...block(2, 8)].join("\n")}\n`;
}
