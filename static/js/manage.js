/* One dialog serves every row of a table: the button that opens it says where its form goes. */
document.addEventListener("click", ({ target }) => {
  const { open, target: address, title, ticked } = target.closest("button")?.dataset ?? {};
  if (!address) return;
  const form = document.getElementById(open).querySelector("form");
  form.reset();
  form.querySelector(".field-error")?.remove();
  form.dataset.api = address;
  if (title) form.querySelector("h2").textContent = title;
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = ticked.split(" ").includes(box.value);
});

document.addEventListener("change", ({ target }) => {
  if (!("selectAll" in target.dataset)) return;
  for (const box of target.form.querySelectorAll("tbody [type=checkbox]")) box.checked = target.checked;
});

document.addEventListener("input", ({ target }) => target.form?.querySelector("[data-unsaved]")?.removeAttribute("hidden"));

/* A form with data-only-changes leaves the rest out, so that it cannot undo what another admin has just saved. */
for (const form of document.querySelectorAll("[data-only-changes]")) {
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
  const saved = new Map([...form.querySelectorAll("[name]")].map((field) => [field, valueOf(field)]));
  form.addEventListener("api:done", () => saved.clear());
  addEventListener("beforeunload", (event) => {
    if ([...saved].some(([field, value]) => valueOf(field) !== value)) event.preventDefault();
  });
  form.addEventListener("submit", () => {
    for (const [field, value] of saved) field.disabled = valueOf(field) === value;
    setTimeout(() => saved.forEach((_, field) => (field.disabled = false)));
  });
}

/* A form with data-reveal shows that part of its answer, which is a secret that is given only once. */
const reveal = document.getElementById("reveal");
if (reveal) {
  const secret = reveal.querySelector("input");
  document.addEventListener("api:done", ({ target: form, detail }) => {
    if (!form.dataset.reveal) return;
    form.closest("dialog")?.close();
    reveal.querySelector("h2").textContent = form.dataset.title;
    secret.value = detail[form.dataset.reveal];
    reveal.showModal();
    secret.select();
  });
  const copy = reveal.querySelector("[data-copy]");
  // Browsers offer the clipboard only on HTTPS and localhost.
  copy.hidden = !navigator.clipboard;
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(secret.value);
    copy.querySelector("span").textContent = "Copied";
  });
  reveal.addEventListener("close", () => location.reload());
}
