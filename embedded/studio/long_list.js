// A list in which only the rows in sight exist, so that its length does not matter.
import { element } from "./dom.js";

const kRowHeight = 24;

export class LongList {
  #length = 0;
  #index = 0;
  #rows = element("div", { class: "rows" });
  #list;
  #drawRow;

  /**
   * @param {HTMLElement} list
   * @param {(index: number) => HTMLElement} drawRow
   * @param {(index: number) => void} [onPick]
   */
  constructor(list, drawRow, onPick) {
    this.#list = list;
    this.#drawRow = drawRow;
    list.append(this.#rows);
    list.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.show(this.#length, this.#index)).observe(list);
    this.#rows.addEventListener("click", (event) => {
      onPick?.(Math.floor((event.clientY - this.#rows.getBoundingClientRect().top) / kRowHeight));
    });
  }

  get rowsInSight() {
    return Math.floor(this.#list.clientHeight / kRowHeight);
  }

  /** @param {number} length @param {number} index The row to bring into sight. */
  show(length, index) {
    this.#length = length;
    this.#rows.style.height = `${length * kRowHeight}px`;
    this.#index = index;
    const margin = Math.floor(this.rowsInSight / 4);
    const lowest = (index + 1 + margin) * kRowHeight - this.#list.clientHeight;
    this.#list.scrollTop = Math.min(Math.max(this.#list.scrollTop, lowest), (index - margin) * kRowHeight);
    this.#draw();
  }

  #draw() {
    const first = Math.floor(this.#list.scrollTop / kRowHeight);
    const rows = [];
    for (let index = first; index < Math.min(first + this.rowsInSight + 2, this.#length); index += 1) {
      const row = this.#drawRow(index);
      row.style.top = `${index * kRowHeight}px`;
      rows.push(row);
    }
    this.#rows.replaceChildren(...rows);
  }
}
