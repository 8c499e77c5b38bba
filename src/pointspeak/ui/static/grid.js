// A grid that has elements only for the rows in sight, so that its length does not matter.
import { element } from "./dom.js";

const LEAST_WIDTH = 150;
const HEIGHT = 186;
// Browsers cut off taller elements; a longer list is scrolled faster instead.
const MOST_HEIGHT = 15_000_000;
// Fewer than the browser's six connections, so that a search never waits behind pictures.
const PICTURES_AT_ONCE = 3;

export class Grid {
  #rows = [];
  #tiles = new Map();
  #chosen = null;
  #loading = 0;
  #asking = false;
  #age = 0;

  /** `describe(rows)` gives their labels, `picture(row)` an address; `choose(row)` is called. */
  constructor(box, source) {
    this.box = box;
    this.sheet = box.firstElementChild;
    this.source = source;
    box.addEventListener("scroll", () => this.#lay());
    new ResizeObserver(() => this.#lay()).observe(box);
  }

  show(rows, { keepPlace = false } = {}) {
    this.#rows = rows;
    if (!keepPlace) this.box.scrollTop = 0;
    this.#lay();
  }

  mark(row) {
    this.#chosen = row;
    this.#lay();
  }

  /** Ask for the labels again. */
  refresh() {
    this.#age++;
    this.#describe();
  }

  #lay() {
    const { box, sheet } = this;
    const columns = Math.max(1, Math.floor(sheet.clientWidth / LEAST_WIDTH));
    const width = sheet.clientWidth / columns;
    const whole = Math.ceil(this.#rows.length / columns) * HEIGHT;
    const height = Math.min(whole, MOST_HEIGHT);
    sheet.style.height = `${height}px`;
    const skipped = ((whole - height) * box.scrollTop) / Math.max(1, height - box.clientHeight);
    const top = box.scrollTop + skipped;
    const first = Math.max(0, Math.floor(top / HEIGHT)) * columns;
    // One more line than is seen, for the Tab key to reach.
    const last = (Math.ceil((top + box.clientHeight) / HEIGHT) + 1) * columns;

    const seen = this.#rows.slice(first, last);
    const tiles = new Map(seen.map((row) => [row, this.#tiles.get(row) ?? this.#tile(row)]));
    for (const [row, tile] of this.#tiles) if (!tiles.has(row)) tile.button.remove();
    this.#tiles = tiles;
    seen.forEach((row, offset) => {
      const { button } = tiles.get(row);
      const place = first + offset;
      button.ariaPressed = row === this.#chosen;
      Object.assign(button.style, {
        left: `${(place % columns) * width}px`,
        top: `${Math.floor(place / columns) * HEIGHT - skipped}px`,
        width: `${width}px`,
        height: `${HEIGHT}px`,
      });
      if (sheet.children[offset] !== button) sheet.insertBefore(button, sheet.children[offset]);
    });
    this.#describe();
    this.#loadPictures();
  }

  #tile(row) {
    const parts = { image: element("img", { alt: "" }), label: element("b"), name: element("small") };
    const onclick = () => this.source.choose(row);
    const button = element("button", { className: "tile", onclick }, ...Object.values(parts));
    return { button, ...parts, age: -1 };
  }

  async #describe() {
    const age = this.#age;
    const due = [...this.#tiles].filter(([, tile]) => tile.age < age).slice(0, 500);
    if (this.#asking || !due.length) return;
    this.#asking = true;
    try {
      const objects = await this.source.describe(due.map(([row]) => row));
      due.forEach(([, tile], place) => {
        const { label, name, uncertain, corrected } = objects[place];
        tile.age = age;
        tile.label.textContent = label;
        tile.name.textContent = tile.button.title = name;
        tile.button.classList.toggle("uncertain", uncertain);
        tile.button.classList.toggle("corrected", corrected);
      });
    } finally {
      this.#asking = false;
    }
    this.#describe();
  }

  #loadPictures() {
    for (const [row, { image }] of this.#tiles) {
      if (this.#loading >= PICTURES_AT_ONCE) return;
      if (image.src) continue;
      this.#loading++;
      image.onload = image.onerror = (event) => {
        if (event.type === "error") image.alt = "No picture";
        this.#loading--;
        this.#loadPictures();
      };
      image.src = this.source.picture(row);
    }
  }
}
