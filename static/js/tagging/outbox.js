import { api } from "../api.js";
import { Shelf } from "./shelf.js";

const TIMEOUT_MS = 30_000;

export const request = (method, url, body) => api(method, url, body, { signal: AbortSignal.timeout(TIMEOUT_MS) });

/** Whether the same request would be refused again. */
export const isFinal = (error) => [400, 404, 409, 413].includes(error.status);

/** Submits, skips and reports: stored before they are sent, and removed only once the server has answered. */
export class Outbox extends Shelf {
  constructor(scope, claimUrl) {
    super(scope, "outbox");
    this.claimUrl = claimUrl;
  }

  add(card, action, body) {
    this.put(card.claim.id, { card, action, body, stamp: Math.random() });
  }

  /** Throws if the server cannot take them now. Locks need HTTPS or loopback; without one a repeat is harmless. */
  async send(handlers) {
    const sendAll = async () => {
      for (let letter; (letter = this.all()[0]); ) await this.#sendOne(letter, handlers);
    };
    await (navigator.locks ? navigator.locks.request(this.prefix, sendAll) : sendAll());
  }

  async #sendOne(letter, { taken, refused }) {
    const { id } = letter.card.claim;
    const replaced = () => this.get(id)?.stamp !== letter.stamp;
    try {
      taken(letter, await request("POST", this.claimUrl(id, letter.action), letter.body));
    } catch (error) {
      if (!isFinal(error)) throw error;
      if (!replaced()) refused(letter, error);
    }
    if (!replaced()) this.remove(id);
  }
}
