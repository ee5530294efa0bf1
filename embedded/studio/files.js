// Drafts coming and going: the list, examples, files and links.
import { byId, copyOnClick, download, element, onClick } from "./dom.js";
import { draftFrom } from "./drafts.js";

/**
 * @import { Dialect } from "./api.js"
 * @import { Draft } from "./drafts.js"
 * @import { Session } from "./session.js"
 */

export const kTitles = { eml: "EML", python: "Python" };
const kDialects = /** @type {const} */ (["eml", "python"]);
const kMaxBytes = 1 << 20;
const kLinkStart = "#program=";

/** Throws unless it is text. @param {Uint8Array} bytes */
function decode(bytes) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  if (text.includes("\0")) throw new TypeError("not text");
  return text;
}

/** @param {Session} session @param {File[]} files */
async function openFiles(session, files) {
  const problems = [];
  for (const file of files) {
    try {
      if (file.size > kMaxBytes) {
        problems.push(`${file.name} is larger than the studio's limit of 1 MiB.`);
        continue;
      }
      const source = decode(new Uint8Array(await file.arrayBuffer()));
      const [, name = file.name, suffix] = /^(.+)\.(eml|pyw?)$/i.exec(file.name) ?? [];
      session.create({ name, source, dialect: !suffix ? session.draft.dialect : /eml/i.test(suffix) ? "eml" : "python" });
    } catch {
      problems.push(`${file.name} cannot be read as UTF-8 text.`);
    }
  }
  session.say(problems.join(" "));
}

/** @param {Session} session @param {Dialect} dialect */
async function saveFile(session, dialect) {
  const { draft } = session;
  const text = dialect === draft.dialect ? draft.source : await session.translation();
  if (text !== undefined) download(`${draft.name}.${dialect === "eml" ? "eml" : "py"}`, text);
}

/** The program is in the fragment, which a browser sends nowhere. @param {Draft} draft */
async function linkTo({ name, dialect, source, input }) {
  const packed = new Blob([JSON.stringify({ name, dialect, source, input })]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return new URL(kLinkStart + text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location.href).href;
}

/** @param {string} text What follows kLinkStart. */
async function unpack(text) {
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TextDecoderStream()).getReader();
  let json = "";
  for (let piece = await reader.read(); !piece.done && json.length <= 2 * kMaxBytes; piece = await reader.read()) json += piece.value;
  return draftFrom(JSON.parse(json));
}

/** @param {Session} session */
async function openLink(session) {
  if (!location.hash.startsWith(kLinkStart)) return;
  const draft = await unpack(location.hash.slice(kLinkStart.length)).catch(() => undefined);
  if (draft) session.create(draft);
  else session.say("This link is damaged. It may have been cut short.");
  history.replaceState(null, "", location.pathname);
}

/** @param {Session} session */
function setUpLists(session) {
  const list = /** @type {HTMLSelectElement} */ (byId("drafts"));
  const examples = /** @type {HTMLSelectElement} */ (byId("examples"));
  const name = /** @type {HTMLInputElement} */ (byId("draft-name"));
  session.on(["drafts"], () => {
    const { draft } = session;
    const others = session.drafts.all().filter(({ id }) => id !== draft.id);
    list.replaceChildren(...[draft, ...others].map((each) => new Option(`${each.name} · ${kTitles[each.dialect]}`, each.id)));
    if (document.activeElement !== name) name.value = draft.name;
    document.title = `${draft.name} · EML Studio`;
  });
  session.on(["opened"], () => {
    name.value = session.draft.name;
    for (const dialect of kDialects) byId(`from-${dialect}`).setAttribute("aria-pressed", String(dialect === session.draft.dialect));
  });
  session.on(["opened", "catalog"], () => {
    const groups = kDialects.map((dialect) => element("optgroup", { label: kTitles[dialect] },
      ...session.catalog?.examples.flatMap((each, i) => (each.dialect === dialect ? new Option(each.title, String(i)) : [])) ?? []));
    examples.replaceChildren(new Option("Examples…", ""), ...groups);
  });
  list.addEventListener("change", () => session.open(session.drafts.get(list.value) ?? session.draft));
  examples.addEventListener("change", () => {
    const example = examples.value ? session.catalog?.examples[Number(examples.value)] : undefined;
    if (example) session.create({ ...example, name: example.title });
  });
  name.addEventListener("input", () => session.rename(name.value.trim() || "Untitled"));
  name.addEventListener("blur", () => { name.value = session.draft.name; });
}

/** @param {Session} session */
export function setUpFiles(session) {
  setUpLists(session);
  const chooser = /** @type {HTMLInputElement} */ (byId("file-chooser"));
  onClick("new", () => session.create({ source: "" }));
  onClick("delete", () => session.remove());
  onClick("open", () => chooser.click());
  chooser.addEventListener("change", async () => {
    await openFiles(session, [...chooser.files ?? []]);
    chooser.value = "";
  });
  for (const dialect of kDialects) {
    onClick(`from-${dialect}`, () => session.turnTo(dialect));
    onClick(`save-${dialect}`, () => saveFile(session, dialect));
  }
  copyOnClick("copy-link", () => linkTo(session.draft));
  // On the way down, before the editor takes a file for text to insert.
  for (const type of /** @type {const} */ (["dragover", "drop"])) {
    window.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (type === "drop") openFiles(session, [...event.dataTransfer.files]);
    }, true);
  }
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || !["s", "o"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "s") saveFile(session, session.draft.dialect);
    else chooser.click();
  });
  window.addEventListener("beforeunload", (event) => session.drafts.hasUnsaved && event.preventDefault());
  window.addEventListener("hashchange", () => openLink(session));
  openLink(session);
}
