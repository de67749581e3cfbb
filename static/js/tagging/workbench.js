import { toast } from "../dom.js";
import { Deck } from "./deck.js";
import { titleOf } from "../format.js";
import { bindKeys } from "./keys.js";
import { request } from "./outbox.js";
import { Player } from "./player.js";
import { Progress } from "./progress.js";
import { Suggestions } from "./suggestions.js";
import { TagBox } from "./tag-box.js";
import { Vocabulary } from "./vocabulary.js";

const TICK_MS = 3000;
const VOCABULARY_MS = 180_000;
// A page left open must not keep videos and money from others.
const IDLE_MS = 600_000;
const LONGEST_SECONDS = 24 * 3600;
const NO_VIDEO = {
  queue_empty: "All done",
  budget_spent: "The budget is spent",
  daily_cap: "That's it for today",
  annotator_cap: "You have reached your limit",
  paused: "Tagging is paused",
  annotator_paused: "Tagging is paused",
  preparing: "Videos are on their way",
};

const part = (id) => document.getElementById(id);
const page = part("workbench").dataset;
const deck = new Deck(page);
const player = new Player();
const vocabulary = new Vocabulary(page.vocabularyUrl);
const box = new TagBox(vocabulary);
const suggestions = new Suggestions(box, (id) => deck.claimUrl(id, "suggestions"));
const progress = new Progress(deck, { url: page.progressUrl, currency: page.currency });

let shown;
let visibleSince = null;
let lastTouch = Date.now();
let vocabularyDue = 0;
let hand = "";

/** Tagging time runs from display, while the tab is visible. */
function countTime() {
  const now = performance.now();
  if (shown && visibleSince !== null) shown.seconds += (now - visibleSince) / 1000;
  visibleSince = document.hidden ? null : now;
}

function keep() {
  countTime();
  if (shown) Object.assign(shown, { tags: box.tags, text: box.input.value });
  deck.save();
}

function show(card) {
  countTime();
  shown = card;
  part("desk").hidden = !card;
  if (!card) return player.stop();
  player.show(card.claim.video);
  box.set(card.tags, card.text);
  box.complain(card.problem ?? "");
  suggestions.show(card.claim.id);
  part("why").textContent = card.claim.why.text;
  part("tag-said").textContent = `Now tagging: ${titleOf(card.claim.video)}`;
  part("editing").hidden = !card.editing;
  part("submit-label").textContent = card.editing ? "Save" : "Submit";
  part("skip").hidden = part("report").hidden = Boolean(card.editing);
  part("report-dialog").close();
  box.focus();
}

function draw() {
  if (deck.shown !== shown) show(deck.shown);
  else if (shown && shown.tags !== box.tags) {
    box.set(shown.tags, shown.text);
    suggestions.mark();
  }
  const next = deck.cards[1];
  if (next) {
    player.preload(next.claim.video);
    suggestions.fetch(next.claim.id);
  }
  part("lapsed").hidden = !shown?.lapsed;
  part("undo").disabled = !deck.lastSubmit.get(0) || Boolean(shown?.editing);
  drawWaiting();
  drawTrouble();
  progress.drawComing();
}

function say(id, text) {
  // Writing the same words again would make a screen reader repeat them.
  if (part(id).textContent !== text) part(id).textContent = text;
}

function drawWaiting() {
  const reason = deck.trouble ? null : deck.emptiness;
  part("waiting").hidden = Boolean(shown);
  part("unskip").hidden = reason?.code !== "all_skipped";
  say("waiting-title", reason ? (NO_VIDEO[reason.code] ?? "Nothing to tag right now") : "Fetching the next video");
  say("waiting-why", reason ? `${reason.message} This page wakes up by itself when there is more.` : "");
}

function drawTrouble() {
  const { trouble } = deck;
  part("trouble").hidden = !trouble;
  if (!trouble) return;
  const waiting = deck.outbox.all().length;
  const signedOut = [401, 403].includes(trouble.status);
  const cause = trouble.status === 401 ? "Your sign-in has expired." : trouble.status ? trouble.message : "You are offline.";
  const unsent = waiting ? `${waiting} ${waiting > 1 ? "answers are" : "answer is"} waiting to be sent. ` : "";
  say("trouble-text", `${cause} ${unsent}Your work is kept in this browser.`);
  part("sign-in-again").hidden = !signedOut;
}

async function work(options) {
  await deck.work(options);
  if (Date.now() > vocabularyDue && !document.hidden) {
    vocabularyDue = Date.now() + VOCABULARY_MS;
    vocabulary.load().catch(() => (vocabularyDue = 0));
    progress.refresh();
  }
}

function submit() {
  if (!shown || !box.finish()) return;
  for (const name of box.names) vocabulary.learn(name);
  const suggested = box.tags.filter((tag) => tag.suggested).map((tag) => tag.name);
  deck.answer("annotation", { tags: box.names, suggested, seconds: Math.min(shown.seconds, LONGEST_SECONDS) });
}

const skip = () => shown && !shown.editing && deck.answer("skip");
const report = () => shown && !shown.editing && part("report-dialog").showModal();
const cancelEdit = () => shown?.editing && deck.discard();
const help = () => part("help").showModal();

function undo() {
  keep();
  if (!shown?.editing && !deck.undo()) toast("There is no submit to undo.", "warn");
}

box.addEventListener("change", keep);
deck.addEventListener("change", () => {
  draw();
  const now = deck.cards.map((card) => card.claim.id).join();
  if (now !== hand && deck.cards.length > 1) progress.refresh();
  hand = now;
});
deck.addEventListener("renewed", ({ detail: card }) => card === shown && player.recover(card.claim.video));
deck.addEventListener("sent", ({ detail: { card, answer } }) => {
  if (card.editing) toast("Correction saved");
  else if (!answer.paid) toast(`Your tags for “${titleOf(card.claim.video)}” came late. They are kept for an admin to pay.`, "warn");
  progress.refresh();
});
deck.addEventListener("returned", ({ detail: card }) => {
  toast(`“${titleOf(card.claim.video)}” is coming back: ${card.problem}`, "warn");
  vocabularyDue = 0;
});

Object.entries({ submit, skip, report, undo, "cancel-edit": cancelEdit }).forEach(([id, act]) => (part(id).onclick = act));
part("unskip").onclick = () => request("DELETE", page.skipsUrl).then(() => work(), (error) => toast(error.message, "bad"));
part("report-form").onsubmit = ({ target }) => {
  deck.answer("flag", Object.fromEntries(new FormData(target)));
  target.reset();
  toast("Reported to the admins");
};
bindKeys(box.input, {
  ...player.shortcuts,
  ...suggestions.shortcuts,
  Enter: submit,
  "Ctrl+Enter": submit,
  "Alt+S": skip,
  "Alt+R": report,
  "Alt+Z": undo,
  Escape: cancelEdit,
  "?": help,
});

for (const touch of ["keydown", "pointerdown", "pointermove"]) addEventListener(touch, () => (lastTouch = Date.now()), true);
addEventListener("online", () => work());
document.addEventListener("visibilitychange", () => {
  keep();
  if (document.hidden) return;
  deck.doubt();
  work();
});
setInterval(() => {
  const watchingMs = (shown?.claim.video.duration ?? 0) * 1000;
  work({ attended: !shown || Date.now() - lastTouch < IDLE_MS + watchingMs });
}, TICK_MS);

draw();
work();
