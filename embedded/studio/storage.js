// The browser's storage, which may be full or forbidden.

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {string} key @param {Area} area */
export function read(key, area = "localStorage") {
  try {
    return window[area].getItem(key);
  } catch {
    return null;
  }
}

/**
 * Says whether it worked.
 * @param {string} key
 * @param {string | null} text Null removes it.
 * @param {Area} area
 */
export function write(key, text, area = "localStorage") {
  try {
    if (text === null) window[area].removeItem(key);
    else window[area].setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

/** Null if it is missing or damaged. @param {string | null} text */
export function parse(text) {
  try {
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} prefix */
export function keysFrom(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}
