import { csrfToken } from "./api.js";

const AT_ONCE = 3;

const isHidden = (name) => name.split("/").some((part) => part.startsWith(".") || part.startsWith("~$") || part === "__MACOSX");

/** Names start below a chosen folder, so that videos get the ids that the command line would give them. */
const belowFolder = (path) => path.replace(/^\/?[^/]+\//, "");

export const chosenFiles = (input) => [...input.files].map((file) => ({ file, name: belowFolder(file.webkitRelativePath) || file.name }));

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const files = [];
  async function walk(entry) {
    if (entry.isFile) {
      const name = entries.length === 1 ? belowFolder(entry.fullPath) : entry.fullPath;
      files.push({ file: await new Promise(entry.file.bind(entry)), name: name.replace(/^\//, "") });
      return;
    }
    const reader = entry.createReader();
    for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
      for (const inner of some) await walk(inner);
    }
  }
  for (const entry of entries) await walk(entry);
  return files;
}

/** Resolves to the reason if it fails. Only XMLHttpRequest tells how much has been sent. */
function send(url, { file, name }, onSent) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded }) => onSent(Math.min(loaded, file.size));
    request.onloadend = () => {
      const reasons = { 201: "", 0: "The connection broke, or the file is too large.", 413: "The file is too large." };
      resolve(reasons[request.status] ?? request.response?.detail ?? `The server answered ${request.status}.`);
    };
    const body = new FormData();
    body.append("name", name);
    body.append("file", file);
    request.send(body);
  });
}

/** Sends them all, and returns a sentence for each that failed. */
export async function uploadAll(url, chosen, onProgress) {
  const files = chosen.filter(({ name }) => !isHidden(name));
  const total = files.reduce((sum, { file }) => sum + file.size, 0) || 1;
  const failures = [];
  const queue = files.values();
  let [bytes, done] = [0, 0];
  async function work() {
    for (const item of queue) {
      let counted = 0;
      const onSent = (sent) => {
        [bytes, counted] = [bytes + sent - counted, sent];
        onProgress(`Uploading ${item.name} · ${done} of ${files.length} files sent`, bytes / total);
      };
      onSent(0);
      const reason = await send(url, item, onSent);
      if (reason) failures.push(`${item.name} was not uploaded. ${reason}`);
      done += 1;
      onSent(item.file.size);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return failures;
}
