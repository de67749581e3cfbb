/* The import page. The server draws the preview; this uploads, starts jobs and swaps the result in. */
import { api } from "./api.js";
import { element, toast } from "./dom.js";
import { formValues } from "./forms.js";
import { chosenFiles, droppedFiles, uploadAll } from "./uploading.js";

const POLL_MS = 400;
const WAITING = "Waiting for the worker, which may be finishing another import. Your files are kept if you leave this page.";
const byId = (id) => document.getElementById(id);
const drop = byId("drop");
const { uploads, imports } = drop.dataset;

function show(text, share) {
  byId("activity").hidden = false;
  byId("activity-text").textContent = text;
  if (share) byId("activity-bar").value = share;
  else byId("activity-bar").removeAttribute("value");
}

function choices(without) {
  const form = byId("choices");
  if (!form) return {};
  const chosen = { ...formValues(form), columns: {}, kinds: {} };
  for (const select of form.querySelectorAll("[data-file] select")) {
    const { file } = select.closest("[data-file]").dataset;
    if (select.value === "auto" || file === without) continue;
    if ("kind" in select.dataset) chosen.kinds[file] = select.value;
    else (chosen.columns[file] ??= {})[select.dataset.column] = select.value;
  }
  return chosen;
}

async function follow(id) {
  for (;;) {
    const job = await api("GET", `${imports}${id}/`).catch((error) => {
      if (error.status) throw error;
      return { state: "running", step: error.message };
    });
    if (job.state === "done" || job.state === "failed") return;
    show(job.state === "queued" ? WAITING : job.step || "Reading the files…", job.percent / 100);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

async function run(chosen, dryRun) {
  show(dryRun ? "Checking the files…" : "Starting the import…");
  await follow((await api("POST", imports, { ...chosen, dry_run: dryRun })).id);
}

async function redraw(focusId) {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  if (!page.getElementById("import")) return location.reload();
  byId("import").replaceWith(page.getElementById("import"));
  byId(focusId)?.focus();
}

let last = Promise.resolve();

/** One thing at a time, so that files dropped during an upload wait their turn. */
function act(work) {
  last = last.then(async () => {
    const focusId = document.activeElement.id;
    byId("import").inert = true;
    try {
      await work();
    } catch (error) {
      if (error.code !== "no_uploads") toast(error.message, "bad");
    }
    await redraw(focusId).catch(() => (byId("import").inert = false));
    byId("activity").hidden = true;
  });
}

function upload(files) {
  act(async () => {
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    const failures = await uploadAll(uploads, await files, show).finally(() => removeEventListener("beforeunload", warn));
    byId("upload-failures").replaceChildren(...failures.map((failure) => element("li", {}, failure)));
    byId("upload-failures").hidden = !failures.length;
    await run(choices(), true);
  });
}

drop.addEventListener("change", ({ target }) => {
  upload(chosenFiles(target));
  target.value = "";
});
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.toggle("over", type === "dragover");
    if (type === "drop") upload(droppedFiles(event.dataTransfer));
  });
}
document.addEventListener("change", ({ target }) => {
  if (target.form?.id === "choices") act(() => run(choices(), true));
});
document.addEventListener("submit", (event) => {
  if (event.target.id !== "choices") return;
  event.preventDefault();
  // Enter in a field only previews: importing takes the button.
  const importing = event.submitter?.value === "import" && !document.activeElement.matches("input");
  act(() => run(choices(), !importing));
});
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-remove]");
  if (!button) return;
  act(async () => {
    await api("DELETE", uploads + button.dataset.remove);
    await run(choices(button.dataset.name), true);
  });
});

const { running } = byId("import").dataset;
if (running) act(() => follow(running));
