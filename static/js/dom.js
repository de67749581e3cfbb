/** An element with properties and children. Strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function toast(message, tone = "good") {
  const note = element("p", { className: `notice ${tone}` }, message);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), tone === "good" ? 3500 : 8000);
}
