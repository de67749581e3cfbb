import { api, csrfToken } from "../api.js";
import { element } from "../dom.js";
import { count } from "../format.js";
import { Vocabulary } from "./vocabulary.js";

document.querySelector("#add-tags form")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const body = new FormData();
  // The mark says that the text is UTF-8, which a short list does not show by itself.
  body.append("file", form.elements.file.files[0] ?? new File([`\ufeff${form.elements.text.value}`], "list.txt"));
  try {
    const added = await api("POST", form.dataset.url, undefined, { body, headers: { "X-CSRFToken": csrfToken() } });
    sessionStorage.setItem("toast", `New tags: ${count(added.tags)}. New aliases: ${count(added.aliases)}. Known already: ${count(added.known)}.`);
    location.reload();
  } catch (error) {
    form.querySelector(".field-error").textContent = error.message;
  }
});

const target = document.querySelector("input[data-vocabulary-url]");
if (target) {
  const vocabulary = new Vocabulary(target.dataset.vocabularyUrl);
  await vocabulary.load();
  target.addEventListener("input", () => {
    target.list.replaceChildren(...vocabulary.search(target.value, [], 20).map(({ name }) => element("option", { value: name })));
  });
}
