import { api } from "../api.js";

/** As `tag_name` on the server. */
export const tagName = (text) =>
  text.replace(/[\u200b\u2060\ufeff\u00ad]/g, "").normalize("NFKC").replace(/\s+/g, " ").trim();

/** As `tag_key`. Going through upper case folds ß and ς; the dotless ı must not take that road. */
export const tagKey = (text) =>
  tagName(text).toLowerCase().replace(/[^ı]+/g, (run) => run.toUpperCase().toLowerCase()).replaceAll("ς", "σ").normalize("NFKC");

// Searching, unlike identity, forgives a missing accent.
const searchKey = (key) => key.normalize("NFD").replace(/[\u0300-\u036f]/g, "");

/** The campaign's tags, all in the browser, so that typing never waits. */
export class Vocabulary {
  closed = false;
  #entries = new Map();

  constructor(url) {
    this.url = url;
  }

  async load() {
    const { closed, tags, blocked, aliases } = await api("GET", this.url);
    this.closed = closed;
    this.#entries = new Map();
    for (const name of tags) this.learn(name);
    for (const name of blocked) this.learn(name, { blocked: true });
    for (const { name, tag } of aliases) this.learn(name, { name: tag, alias: name, blocked: this.find(tag)?.blocked });
  }

  learn(spelling, entry = {}) {
    const key = tagKey(spelling);
    if (!this.#entries.has(key)) this.#entries.set(key, { name: spelling, searched: searchKey(key), ...entry });
  }

  find(text) {
    return this.#entries.get(tagKey(text));
  }

  /** The exact tag, then those that start with the text, have a word that does, or hold it; each by use. */
  search(text, without, limit) {
    const wanted = searchKey(tagKey(text));
    const ranks = [[this.find(text)], [], [], []];
    for (const entry of this.#entries.values()) {
      const at = entry.searched.indexOf(wanted);
      if (at >= 0) ranks[at === 0 ? 1 : entry.searched.includes(` ${wanted}`) ? 2 : 3].push(entry);
    }
    const found = new Map();
    for (const entry of ranks.flat()) {
      if (entry && !entry.blocked && !without.includes(entry.name) && !found.has(entry.name)) found.set(entry.name, entry);
      if (found.size === limit) break;
    }
    return [...found.values()];
  }
}
