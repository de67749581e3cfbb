/* One annotation: its author corrects it, or a reviewer judges it. */
import { api } from "../api.js";
import { bindKeys } from "./keys.js";
import { Player } from "./player.js";
import { Shelf } from "./shelf.js";
import { TagBox } from "./tag-box.js";
import { Vocabulary } from "./vocabulary.js";

const part = (id) => document.getElementById(id);
const { video, tags, revision } = JSON.parse(part("state").textContent);
const page = part("annotation").dataset;
const player = new Player();
player.show(video);

if (part("answer")) {
  const judging = Boolean(part("reject"));
  const drafts = new Shelf(page.scope, judging ? "verdict" : "correction");
  const vocabulary = new Vocabulary(page.vocabularyUrl);
  const box = new TagBox(vocabulary);
  const changed = () => Boolean(box.input.value) || box.tags.length !== tags.length || !tags.every(({ name }) => box.has(name));
  let sending = false;

  const send = async (body, done) => {
    if (sending) return;
    sending = true;
    try {
      await api("POST", part("answer").dataset.url, body);
      drafts.remove(revision);
      sessionStorage.setItem("toast", done);
      location.assign(part("answer").dataset.then);
    } catch (error) {
      sending = false;
      box.complain(error.fields.tags ?? error.message);
    }
  };
  const judge = (verdict, done, more) => send({ verdict, revision, note: part("note").value, ...more }, done);
  const save = () => {
    if (!box.finish()) return;
    if (!judging) send({ tags: box.names }, "Correction saved");
    else if (changed()) judge("correct", "Corrected", { tags: box.names });
    else judge("accept", "Accepted");
  };
  const reject = () => judging && confirm("Reject this annotation? It cannot be undone.") && judge("reject", "Rejected");
  const follow = () => {
    if (changed()) drafts.put(revision, box.tags);
    else drafts.remove(revision);
    if (judging) part("save").textContent = changed() ? "Accept with changes" : "Accept";
  };

  box.set(drafts.get(revision) ?? tags);
  box.addEventListener("change", follow);
  follow();
  part("save").onclick = save;
  part("reject")?.addEventListener("click", reject);
  bindKeys(box.input, { ...player.shortcuts, Enter: save, "Ctrl+Enter": save, "Alt+R": reject, "Alt+S": () => part("pass")?.click() });
  box.focus();
  // Without it, the server still checks every tag.
  vocabulary.load().catch(() => {});
}
