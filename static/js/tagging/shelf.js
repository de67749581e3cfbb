const FORMAT = 1;

/** Things that outlive the page, by claim. Each has a key of its own, so that two tabs never overwrite a list. */
export class Shelf {
  constructor(scope, name) {
    this.prefix = `tagworth:${FORMAT}:${scope}:${name}:`;
  }

  get(id) {
    return JSON.parse(localStorage.getItem(this.prefix + id));
  }

  put(id, value) {
    localStorage.setItem(this.prefix + id, JSON.stringify(value));
  }

  remove(id) {
    localStorage.removeItem(this.prefix + id);
  }

  all() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    const ids = keys.map((key) => Number(key.slice(this.prefix.length)));
    return ids.sort((a, b) => a - b).map((id) => this.get(id)).filter(Boolean);
  }

  onPutByOtherTab(handle) {
    addEventListener("storage", ({ key, newValue }) => key?.startsWith(this.prefix) && newValue && handle(JSON.parse(newValue)));
  }
}
