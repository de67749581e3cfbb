/* Shows what the rest of the budget would buy before a change is saved. */
import { api } from "./api.js";
import { element, toast } from "./dom.js";
import { count, total } from "./format.js";
import { formValues } from "./forms.js";

const TYPING_PAUSE_MS = 500;
const DECIDING = ["max_queries", "max_spend", "cost_per_video", "cost_per_minute", "cost_aware"];

const form = document.getElementById("budget");
const output = document.getElementById("preview");
let timer;
let latest = 0;

function describe({ videos, cost, waiting }) {
  const share = videos === waiting ? `all ${count(waiting)}` : `${count(videos)} of the ${count(waiting)}`;
  return `${share} untagged videos, for ${total(cost, form.elements.currency.value)}`;
}

async function sentence() {
  const wanted = Object.entries(formValues(form)).filter(([name]) => DECIDING.includes(name));
  try {
    const { now, after } = await api("POST", form.dataset.preview, Object.fromEntries(wanted));
    if (!after.waiting) return ["There are no untagged videos to buy."];
    const same = now.videos === after.videos && now.cost === after.cost;
    const before = same ? "" : ` Now it buys ${count(now.videos)}.`;
    return [`The rest of the budget ${same ? "buys" : "would buy"} `, element("strong", {}, describe(after)), `.${before}`];
  } catch (error) {
    return [element("span", { className: "muted" }, Object.values(error.fields)[0] ?? error.message)];
  }
}

async function preview() {
  const asked = ++latest;
  const parts = await sentence();
  if (asked === latest) output.replaceChildren(...parts);
}

form.addEventListener("input", ({ target }) => {
  if (!DECIDING.includes(target.name) && target.name !== "currency") return;
  clearTimeout(timer);
  timer = setTimeout(preview, TYPING_PAUSE_MS);
});
document.getElementById("ask-preview").addEventListener("click", preview);

document.getElementById("adopt")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const { costs } = await api("GET", `${event.target.dataset.url}?${new URLSearchParams(new FormData(event.target))}`);
    for (const [name, amount] of Object.entries(costs)) form.elements[name].value = Number(amount);
    form.elements.cost_per_video.focus();
    await preview();
  } catch (error) {
    toast(error.message, "bad");
  }
});
