import { element } from "../dom.js";
import { clock, titleOf } from "../format.js";

const SPEEDS = [0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4];
const part = (id) => document.getElementById(id);

/** Drives tagging/player.html. One video element is shown while the other loads the next video. */
export class Player {
  #loaded = new Map();
  #speed = Number(localStorage.getItem("tagworth:speed")) || 1;
  #muted = localStorage.getItem("tagworth:sound") !== "on";

  constructor() {
    [this.screen, this.spare] = part("stage").querySelectorAll("video");
    const shown = (handle) => (event) => event.target === this.screen && handle();
    for (const screen of [this.screen, this.spare]) {
      screen.addEventListener("timeupdate", shown(() => this.#markTile()));
      screen.addEventListener("error", shown(() => this.#explain()));
      screen.addEventListener("ratechange", shown(() => this.#remember()));
      screen.addEventListener("volumechange", shown(() => this.#remember()));
    }
    part("speed").onclick = () => this.#setSpeed(SPEEDS.find((speed) => speed > this.#speed) ?? SPEEDS[0]);
    part("speed").textContent = `${this.#speed}×`;
  }

  get shortcuts() {
    return {
      " ": () => (this.screen.paused ? this.#play() : this.screen.pause()),
      ArrowLeft: () => this.#seekBy(-this.#step()),
      ArrowRight: () => this.#seekBy(this.#step()),
      "Shift+ArrowLeft": () => this.#seekBy(-1),
      "Shift+ArrowRight": () => this.#seekBy(1),
      Home: () => this.#seekBy(-this.screen.currentTime),
      ArrowUp: () => this.#setSpeed(SPEEDS.find((speed) => speed > this.#speed)),
      ArrowDown: () => this.#setSpeed(SPEEDS.findLast((speed) => speed < this.#speed)),
      "Alt+M": () => (this.screen.muted = !this.screen.muted),
    };
  }

  preload(video) {
    if (this.#load(this.spare, video) && video.storyboard_url) new Image().src = video.storyboard_url;
  }

  show(video) {
    if (this.#loaded.get(this.spare) === video.video_id) [this.screen, this.spare] = [this.spare, this.screen];
    this.video = video;
    this.spare.pause();
    this.spare.hidden = true;
    this.#load(this.screen, video);
    this.#explain();
    this.screen.defaultPlaybackRate = this.screen.playbackRate = this.#speed;
    this.screen.muted = this.#muted;
    if (video.media_url) this.#play();
    part("video-title").textContent = titleOf(video);
    part("video-length").textContent = video.duration ? clock(video.duration) : "";
    part("video-description").textContent = video.description;
    part("speed").hidden = !video.media_url;
    this.#drawStoryboard();
  }

  stop() {
    this.screen.pause();
  }

  /** Links expire and connections drop; a video that failed is tried again with its latest link. */
  recover(video) {
    if (this.screen.error) this.show(video);
  }

  #load(screen, video) {
    if (this.#loaded.get(screen) === video.video_id && !screen.error) return false;
    this.#loaded.set(screen, video.video_id);
    if (video.media_url) screen.src = video.media_url;
    else {
      screen.removeAttribute("src");
      screen.load();
    }
    return true;
  }

  async #play() {
    const screen = this.screen;
    try {
      await screen.play();
    } catch (error) {
      // Browsers refuse to start with sound until the page has been touched.
      if (error.name !== "NotAllowedError" || screen.muted) return;
      this.silenced = screen.muted = true;
      this.#play();
    }
  }

  #explain() {
    const playable = Boolean(this.video.media_url) && !this.screen.error;
    this.screen.hidden = !playable;
    part("no-picture").hidden = playable;
    part("no-picture-title").textContent = playable ? "" : titleOf(this.video);
    part("no-picture-why").textContent = this.video.media_url
      ? "This video did not load."
      : "There is no media file for this video. Go by its title and description.";
  }

  #remember() {
    if (this.silenced) this.silenced = false;
    else this.#muted = this.screen.muted;
    this.#speed = this.screen.playbackRate;
    localStorage.setItem("tagworth:speed", this.#speed);
    localStorage.setItem("tagworth:sound", this.#muted ? "off" : "on");
    part("speed").textContent = `${this.#speed}×`;
  }

  #setSpeed(speed) {
    if (speed) this.#speed = this.screen.defaultPlaybackRate = this.screen.playbackRate = speed;
  }

  #length() {
    return Number.isFinite(this.screen.duration) ? this.screen.duration : this.video.duration ?? 0;
  }

  #step() {
    return this.#length() / (this.video.storyboard_tiles || 12);
  }

  #seekBy(seconds) {
    // Stopping short of the end, where a looping video would jump to its start.
    this.screen.currentTime = Math.max(0, Math.min(this.screen.currentTime + seconds, this.#length() - 0.1));
  }

  #drawStoryboard() {
    const { storyboard_url: sheet, storyboard_tiles: tiles, width, height, duration } = this.video;
    const board = part("storyboard");
    board.hidden = !sheet;
    if (!sheet) return;
    board.style.setProperty("--shape", width / height);
    board.style.setProperty("--tiles", tiles);
    board.classList.toggle("upright", width <= height);
    board.replaceChildren(
      ...Array.from({ length: tiles }, (_, place) => {
        const time = ((place + 0.5) * duration) / tiles;
        const onclick = () => (this.screen.currentTime = time);
        // The arrow keys step through the tiles, so they need not be tab stops too.
        const tile = element("button", { type: "button", tabIndex: -1, ariaLabel: `Go to ${clock(time)}`, title: clock(time), onclick });
        tile.onmousedown = (event) => event.preventDefault();
        tile.style.backgroundImage = `url("${sheet}")`;
        tile.style.backgroundPositionX = `${(100 * place) / Math.max(tiles - 1, 1)}%`;
        return tile;
      }),
    );
  }

  #markTile() {
    const now = Math.floor(this.screen.currentTime / this.#step());
    [...part("storyboard").children].forEach((tile, place) => tile.classList.toggle("now", place === now));
  }
}
