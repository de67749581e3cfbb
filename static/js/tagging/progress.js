import { element } from "../dom.js";
import { clock, count, titleOf, total } from "../format.js";
import { request } from "./outbox.js";

const COMING_SHOWN = 4;
const part = (id) => document.getElementById(id);

/** The annotator's tally, the batch and the coming videos. */
export class Progress {
  #coming = [];
  #drawn = "";
  #latest = 0;

  constructor(deck, { url, currency }) {
    Object.assign(this, { deck, url, currency });
  }

  async refresh() {
    const ticket = ++this.#latest;
    // The deck reports a lost connection; these figures can wait for the next refresh.
    const state = await request("GET", this.url).catch(() => null);
    if (!state || ticket !== this.#latest) return;
    part("own-count").textContent = count(state.videos);
    part("own-today").textContent = count(state.videos_today);
    part("own-time").textContent = clock(state.seconds);
    part("own-earned").textContent = total(state.earned, this.currency);
    part("batch-count").textContent = `${count(state.batch_done)} of ${count(state.batch_size)}`;
    Object.assign(part("batch"), { max: state.batch_size, value: state.batch_done });
    this.#coming = state.coming;
    this.drawComing();
  }

  drawComing() {
    const inHand = this.deck.cards.map((card) => card.claim.video);
    const later = this.#coming.filter((video) => !inHand.some((held) => held.video_id === video.video_id));
    const videos = [...inHand.slice(1), ...later].slice(0, COMING_SHOWN);
    const ids = JSON.stringify(videos.map((video) => video.video_id));
    if (ids === this.#drawn) return;
    this.#drawn = ids;
    part("coming").parentElement.hidden = !videos.length;
    part("coming").replaceChildren(
      ...videos.map((video) =>
        element(
          "li",
          {},
          video.poster_url ? element("img", { className: "thumbnail", src: video.poster_url, alt: "" }) : "",
          element("bdi", {}, titleOf(video)),
          element("small", { className: "muted" }, video.duration ? clock(video.duration) : ""),
        ),
      ),
    );
  }
}
