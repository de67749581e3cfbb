import { element } from "../dom.js";
import { isComposing } from "./keys.js";
import { tagKey, tagName } from "./vocabulary.js";

const SEPARATORS = /[,;\t\r\n、，；،]/;
const OPTIONS_SHOWN = 8;

/** Chosen tags and a type-ahead that adds to them. It drives tagging/tag_box.html and fires "change". */
export class TagBox extends EventTarget {
  tags = [];
  #options = [];
  #active = -1;

  constructor(vocabulary) {
    super();
    this.vocabulary = vocabulary;
    const part = (id) => document.getElementById(id);
    [this.input, this.chips, this.list, this.problem, this.said] = ["tag-input", "chosen", "tag-options", "tag-problem", "tag-said"].map(part);
    this.input.addEventListener("keydown", (event) => isComposing(event) || this.#onKey(event));
    this.input.addEventListener("input", (event) => this.#onInput(event.isComposing));
    this.input.addEventListener("compositionend", () => this.#onInput(false));
    this.input.addEventListener("paste", (event) => this.#onPaste(event));
    this.input.addEventListener("blur", () => this.#offer([]));
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    this.input.parentElement.addEventListener("click", () => this.input.focus());
  }

  get names() {
    return this.tags.map((tag) => tag.name);
  }

  has(name) {
    return this.tags.some((tag) => tagKey(tag.name) === tagKey(name));
  }

  set(tags, text = "") {
    this.tags = tags;
    this.input.value = text;
    this.complain("");
    this.#offer([]);
    this.#draw();
  }

  /** Returns whether the text is now among the tags, or was blank. */
  add(text, suggested = false) {
    const known = this.vocabulary.find(text);
    const name = known?.name ?? tagName(text);
    if (!name || this.has(name)) return true;
    const refusal = this.#refusal(name, known);
    if (refusal) return this.complain(refusal);
    this.tags = [...this.tags, { name, suggested }];
    this.#changed(`Added ${name}`);
    return true;
  }

  remove(name) {
    this.tags = this.tags.filter((tag) => tagKey(tag.name) !== tagKey(name));
    this.complain("");
    this.#changed(`Removed ${name}`);
  }

  /** Takes in what is still being typed. Returns whether the tags can be sent. */
  finish() {
    if (!this.#commit()) return false;
    return this.tags.length > 0 || this.complain("Give at least one tag.");
  }

  focus() {
    // On a touch screen the keyboard would cover the video.
    if (!matchMedia("(pointer: coarse)").matches) this.input.focus({ preventScroll: true });
  }

  complain(message) {
    this.problem.textContent = message;
    this.input.ariaInvalid = message ? "true" : null;
    return false;
  }

  #refusal(name, known) {
    const { longest, most } = this.input.dataset;
    if (known?.blocked) return `“${name}” is blocked in this campaign.`;
    if (!known && this.vocabulary.closed) return `“${name}” is not in this campaign's vocabulary.`;
    if ([...name].length > longest) return `A tag can have at most ${longest} characters.`;
    if (this.tags.length >= most) return `A video can have at most ${most} tags.`;
    return "";
  }

  #commit(option = this.#options[this.#active]) {
    return this.#addAll([option?.name ?? this.input.value]);
  }

  /** What is refused stays in the box, to be mended. */
  #addAll(texts) {
    this.complain("");
    const refused = texts.filter((text) => !this.add(text));
    this.input.value = refused.map(tagName).join(", ");
    this.#offer([]);
    this.#changed();
    return refused.length === 0;
  }

  #onKey(event) {
    const { key } = event;
    const count = this.#options.length;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Enter" && this.input.value) this.#commit();
    else if (key === "Tab" && count && !event.shiftKey) this.#commit(this.#options[Math.max(this.#active, 0)]);
    else if (key === "ArrowDown" && count) this.#highlight((this.#active + 1) % count);
    else if (key === "ArrowUp" && count) this.#highlight((Math.max(this.#active, 0) + count - 1) % count);
    else if (key === "Escape" && this.input.value) count ? this.#offer([]) : this.#addAll([]);
    // Holding the key down clears the text and stops there.
    else if (key === "Backspace" && !this.input.value && this.tags.length && !event.repeat) this.remove(this.names.at(-1));
    else return;
    event.preventDefault();
  }

  #onInput(composing) {
    const text = this.input.value;
    if (!composing && SEPARATORS.test(text.at(-1) ?? "")) return this.#addAll(text.split(SEPARATORS));
    this.complain("");
    const name = tagName(text);
    const options = name ? this.vocabulary.search(text, this.names, OPTIONS_SHOWN) : [];
    const isNew = name && !this.vocabulary.closed && !this.vocabulary.find(text) && !this.has(text);
    this.#offer(isNew ? [...options, { name, isNew }] : options);
    if (this.vocabulary.closed && options.length && !this.has(text)) this.#highlight(0);
    this.#changed();
  }

  #onPaste(event) {
    const pasted = event.clipboardData.getData("text");
    if (!SEPARATORS.test(pasted)) return;
    event.preventDefault();
    this.input.setRangeText("");
    const pieces = pasted.split(/[\r\n]/).flatMap((line) => (this.vocabulary.find(line) ? [line] : line.split(SEPARATORS)));
    this.#addAll([this.input.value, ...pieces.map((piece) => piece.replace(/^\s*[-*•]\s+/, ""))]);
  }

  #offer(options) {
    this.#options = options;
    this.list.replaceChildren(
      ...options.map((option, place) => {
        const aside = option.isNew ? "new tag" : option.alias ? `for ${option.alias}` : "";
        const properties = { id: `tag-option-${place}`, role: "option", onclick: () => this.#commit(option) };
        return element("li", properties, element("bdi", {}, option.name), element("small", {}, aside));
      }),
    );
    this.list.hidden = !options.length;
    this.input.ariaExpanded = String(options.length > 0);
    this.#highlight(-1);
  }

  #highlight(place) {
    this.#active = place;
    [...this.list.children].forEach((option, at) => (option.ariaSelected = String(at === place)));
    if (place < 0) this.input.removeAttribute("aria-activedescendant");
    else this.input.setAttribute("aria-activedescendant", `tag-option-${place}`);
  }

  #changed(news) {
    if (news) {
      this.said.textContent = news;
      this.#draw();
    }
    this.dispatchEvent(new Event("change"));
  }

  #draw() {
    this.chips.replaceChildren(
      ...this.names.map((name) => {
        const remove = element("button", { type: "button", className: "remove", ariaLabel: `Remove ${name}`, onclick: () => this.remove(name) });
        return element("li", { className: "chip" }, element("bdi", {}, name), remove);
      }),
    );
  }
}
