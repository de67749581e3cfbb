/*
 * The videos in hand, as cards: {claim, tags, text, seconds}; the first is shown.
 * A card may also be `editing` (submitted before), `lapsed` (no longer held) or have a `problem`.
 * Fires "change" when the cards or the connection change, "sent" or "returned" for a submit, and "renewed".
 */
import { isFinal, Outbox, request } from "./outbox.js";
import { Shelf } from "./shelf.js";

const HELD = 2;
const ANSWERED = ["claim_submitted", "claim_skipped", "claim_flagged"];
const hasWork = (card) => card.tags.length > 0 || Boolean(card.text);

export class Deck extends EventTarget {
  /** Why there is no video, and why the server cannot be used: each an ApiError or null. */
  emptiness = null;
  trouble = null;
  #answered = new Set();
  #renewed = new Map();
  #inStep = false;
  #aloneInHand = null;
  #busy = false;
  #again = false;

  constructor({ scope, claimsUrl, claimUrl, claimSeconds }) {
    super();
    this.claimsUrl = claimsUrl;
    this.claimUrl = (id, action) => claimUrl.replace("/0/annotation/", `/${id}/${action}/`);
    this.renewAfterMs = Math.min((claimSeconds * 1000) / 3, 60_000);
    this.drafts = new Shelf(scope, "draft");
    this.lastSubmit = new Shelf(scope, "last");
    this.outbox = new Outbox(scope, this.claimUrl);
    this.cards = this.drafts.all().filter(hasWork).sort((a, b) => Boolean(b.editing) - Boolean(a.editing));
    this.outbox.onPutByOtherTab(({ card }) => {
      this.#drop(card.claim.id);
      this.work();
    });
    this.drafts.onPutByOtherTab(({ claim, tags, text, seconds }) => {
      const card = this.#find(claim.id);
      if (card) Object.assign(card, { tags, text, seconds });
      this.#tell("change");
    });
  }

  get shown() {
    return this.cards[0];
  }

  save() {
    if (this.shown) this.drafts.put(this.shown.claim.id, this.shown);
  }

  /** Submit, skip or report the shown video. The next is shown at once; the server hears of it afterwards. */
  answer(action, body) {
    const card = this.shown;
    this.outbox.add(card, action, body);
    if (action === "annotation") this.lastSubmit.put(0, card);
    this.discard();
  }

  discard() {
    this.drafts.remove(this.shown.claim.id);
    this.#drop(this.shown.claim.id);
    this.work();
  }

  /** Bring the last submit back for correction. Until it is submitted again, it stands as it was. */
  undo() {
    const card = this.lastSubmit.get(0);
    if (!card || this.#find(card.claim.id)) return false;
    this.cards.unshift({ ...card, editing: true, lapsed: false, problem: "" });
    this.#tell("change");
    return true;
  }

  /** Asks again which claims are held, as after a sleep. */
  doubt() {
    this.#renewed.clear();
  }

  /** Send what waits, keep the claims alive, and fill the hand. Calls during a pass ask for one more. */
  async work({ attended = true } = {}) {
    this.#again = true;
    if (this.#busy) return;
    this.#busy = true;
    while (this.#again) {
      this.#again = false;
      try {
        await this.outbox.send({ taken: (...news) => this.#taken(...news), refused: (...news) => this.#refused(...news) });
        if (attended && !document.hidden) {
          await this.#renew();
          await this.#fill();
        }
        this.trouble = null;
      } catch (error) {
        this.trouble = error;
        this.doubt();
      }
    }
    this.#busy = false;
    this.#tell("change");
  }

  #taken({ card, action }, answer) {
    if (action === "annotation") this.#tell("sent", { card, answer });
  }

  #refused({ card, action }, error) {
    if (action !== "annotation") return;
    const returned = { ...card, problem: error.fields.tags ?? error.message };
    this.#answered.delete(card.claim.id);
    this.lastSubmit.remove(0);
    this.drafts.put(card.claim.id, returned);
    // Behind the shown video, so that the page does not change under someone's hands.
    if (!this.#find(card.claim.id)) this.cards.splice(1, 0, returned);
    this.#tell("returned", returned);
    this.#tell("change");
  }

  async #renew() {
    for (const card of this.cards.filter((card) => !card.editing)) {
      const { id } = card.claim;
      if (Date.now() - (this.#renewed.get(id) ?? 0) < this.renewAfterMs) continue;
      try {
        Object.assign(card, { claim: await request("POST", this.claimUrl(id, "renewal")), lapsed: false });
        this.#tell("renewed", card);
      } catch (error) {
        if (!isFinal(error)) throw error;
        card.lapsed = true;
        if (!card.editing && (ANSWERED.includes(error.code) || !hasWork(card)) && this.cards.includes(card)) {
          this.drafts.remove(id);
          this.#drop(id);
        }
      }
      this.#renewed.set(id, Date.now());
    }
  }

  async #fill() {
    if (!this.#inStep) await this.#takeHeld();
    while (this.cards.filter((card) => !card.editing && !card.lapsed).length < HELD && !this.#again) {
      // With a video in hand and no second to be had, asking at every tick would be noise.
      if (this.shown && this.shown === this.#aloneInHand) return;
      try {
        const claim = await request("POST", this.claimsUrl);
        this.#renewed.set(claim.id, Date.now());
        this.emptiness = null;
        if (this.#take(claim)) continue;
        await this.#takeHeld();
      } catch (error) {
        if (error.status !== 409) throw error;
        this.emptiness = error;
      }
      if (!this.#again) this.#aloneInHand = this.shown;
      return;
    }
  }

  /** Claims made before a reload, or by another tab. */
  async #takeHeld() {
    const { results } = await request("GET", this.claimsUrl);
    for (const claim of results) this.#take(claim);
    for (const { claim } of this.drafts.all().filter((draft) => !hasWork(draft))) {
      if (!this.#find(claim.id)) this.drafts.remove(claim.id);
    }
    this.#inStep = true;
  }

  #take(claim) {
    if (this.#find(claim.id) || this.#answered.has(claim.id) || this.outbox.get(claim.id)) return false;
    this.cards.push({ tags: [], text: "", seconds: 0, ...this.drafts.get(claim.id), claim, lapsed: false });
    this.#tell("change");
    return true;
  }

  #drop(id) {
    this.#answered.add(id);
    this.cards = this.cards.filter((card) => card.claim.id !== id);
    this.#tell("change");
  }

  #find(id) {
    return this.cards.find((card) => card.claim.id === id);
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
