import { element } from "../dom.js";
import { request } from "./outbox.js";

const KEYS = 9;

/** Offered tags, fetched while their video loads. None is chosen until the annotator says so. */
export class Suggestions {
  #asked = new Map();
  #names = [];

  constructor(box, urlOf) {
    Object.assign(this, { box, urlOf, list: document.getElementById("suggestions") });
    box.addEventListener("change", () => this.mark());
  }

  get shortcuts() {
    return Object.fromEntries(Array.from({ length: KEYS }, (_, place) => [`Alt+${place + 1}`, () => this.#toggle(this.#names[place])]));
  }

  fetch(id) {
    const none = () => (this.#asked.delete(id), []);
    if (!this.#asked.has(id)) this.#asked.set(id, request("GET", this.urlOf(id)).then(({ tags }) => tags, none));
    return this.#asked.get(id);
  }

  async show(id) {
    this.#asked.delete(this.shownId);
    this.shownId = id;
    this.#draw([]);
    const names = await this.fetch(id);
    if (this.shownId !== id) return;
    this.#draw(names);
    this.list.parentElement.hidden = !names.length;
  }

  mark() {
    this.list.querySelectorAll("button").forEach((button, place) => (button.ariaPressed = String(this.box.has(this.#names[place]))));
  }

  #toggle(name) {
    if (name === undefined) return;
    this.box.vocabulary.learn(name);
    if (this.box.has(name)) this.box.remove(name);
    else this.box.add(name, true);
  }

  #draw(names) {
    this.#names = names;
    this.list.replaceChildren(
      ...names.map((name, place) => {
        const button = element("button", { type: "button", onclick: () => this.#toggle(name) }, element("bdi", {}, name));
        if (place < KEYS) {
          button.ariaKeyShortcuts = `Alt+${place + 1}`;
          button.prepend(element("kbd", { ariaHidden: "true" }, String(place + 1)));
        }
        button.onmousedown = (event) => event.preventDefault();
        return element("li", {}, button);
      }),
    );
    this.mark();
  }
}
