/*
 * <form data-api="METHOD /url"> sends its fields as JSON and shows errors beside them.
 *   data-confirm  a question to ask first
 *   data-done     a message to show afterwards
 *   data-then     where to go: a URL in which {name} comes from the answer, or "stay"; else the page reloads
 * The form also fires "api:done", with the answer as its detail.
 */
import { api } from "./api.js";
import { element, toast } from "./dom.js";

/** An empty number is null, data-json is parsed, and fields named "name[]" make a list. */
export function formValues(form, submitter) {
  const values = {};
  for (const field of form.elements) {
    if (!field.name || field.disabled || (field.type === "submit" && field !== submitter)) continue;
    const unticked = ["checkbox", "radio"].includes(field.type) && !field.checked;
    if (field.name.endsWith("[]")) {
      const list = (values[field.name.slice(0, -2)] ??= []);
      if (!unticked) list.push(field.value);
    } else if (field.type === "checkbox") values[field.name] = field.checked;
    else if (unticked) continue;
    else if (field.type === "number" && field.value === "") values[field.name] = null;
    else values[field.name] = "json" in field.dataset ? JSON.parse(field.value || "{}") : field.value;
  }
  return values;
}

function showErrors(form, error) {
  const named = Object.entries(error.fields ?? {}).map(([name, why]) => [form.elements.namedItem(name), why]);
  const visible = named.filter(([field]) => field instanceof Element && field.type !== "hidden");
  for (const [field, why] of visible) {
    field.ariaInvalid = "true";
    field.after(element("span", { className: "field-error", role: "alert" }, why));
  }
  if (visible.length) visible[0][0].focus();
  else if (form.closest("dialog")) form.append(element("p", { className: "field-error", role: "alert" }, error.message));
  else toast(error.message, "bad");
}

function finish(form, answer) {
  const { then, done } = form.dataset;
  form.dispatchEvent(new CustomEvent("api:done", { detail: answer, bubbles: true }));
  if (then === "stay") return done && toast(done);
  if (done) sessionStorage.setItem("toast", done);
  if (then) location.assign(then.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(answer[name])));
  else location.reload();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.api) return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  for (const message of form.querySelectorAll(".field-error")) message.remove();
  for (const field of form.elements) field.ariaInvalid = null;
  form.ariaBusy = "true";
  try {
    const [method, url] = form.dataset.api.split(" ");
    finish(form, await api(method, url, formValues(form, event.submitter)));
  } catch (error) {
    showErrors(form, error);
  } finally {
    form.ariaBusy = null;
  }
});

const carried = sessionStorage.getItem("toast");
if (carried) toast(carried);
sessionStorage.removeItem("toast");
