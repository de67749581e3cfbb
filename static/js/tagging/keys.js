/** Safari ends a composition before it reports the Enter that ended it, but marks that key as 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** Alt shortcuts go by the key's place, since Option makes other characters on a Mac. */
function nameOf(event, typing) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return "Ctrl+Enter";
  if (event.ctrlKey || event.metaKey) return null;
  if (!event.altKey) return typing ? null : `${event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : ""}${event.key}`;
  const plain = /^[a-z0-9]$/i.test(event.key);
  if (typing && !plain) return null;
  return `Alt+${plain ? event.key.toUpperCase() : event.code.replace(/^(Key|Digit)/, "")}`;
}

/** Plain keys are shortcuts while the tag box is empty. Any other character goes to the box, wherever the focus is. */
export function bindKeys(input, shortcuts) {
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isComposing(event) || document.querySelector("dialog[open]")) return;
    const { target, key } = event;
    const inBox = target === input;
    const typing = inBox ? input.value !== "" : target.matches("input, textarea, select");
    const ownKeys = target.matches("button, a, summary, video") && (key === " " || key === "Enter" || target.matches("video"));
    const name = nameOf(event, typing || ownKeys);
    if (Object.hasOwn(shortcuts, name)) {
      event.preventDefault();
      if (!event.repeat || key.startsWith("Arrow")) shortcuts[name]();
    } else if (name?.length === 1) input.focus();
  });
}
