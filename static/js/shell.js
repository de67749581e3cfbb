import "./forms.js";

const LIVE_INTERVAL_MS = 3000;

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : root.dataset.theme === "dark";
  root.dataset.theme = dark ? "light" : "dark";
  document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  document.dispatchEvent(new Event("theme"));
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.matches(".menu-button")) button.ariaExpanded = String(button.ariaExpanded !== "true");
  if ("switchTheme" in button.dataset) switchTheme();
  if (button.dataset.open) document.getElementById(button.dataset.open).showModal();
  if ("close" in button.dataset) button.closest("dialog").close();
});

const [menu, current] = [".menu nav", ".menu [aria-current]"].map((selector) => document.querySelector(selector));
if (current?.getBoundingClientRect().bottom > menu?.getBoundingClientRect().bottom) menu.scrollTop = menu.scrollHeight;

/** Elements with an id and data-live follow the server's page, except while they are being used. */
async function refreshLiveRegions() {
  const regions = document.querySelectorAll("[data-live]");
  if (!regions.length || document.hidden) return;
  const response = await fetch(location.href);
  if (!response.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const region of regions) {
    const next = fresh.getElementById(region.id);
    const inUse = region.contains(document.activeElement) || region.querySelector("[open]");
    if (!next || inUse || next.isEqualNode(region)) continue;
    region.replaceWith(next);
    next.dispatchEvent(new Event("live", { bubbles: true }));
  }
}

(function poll() {
  // A failed refresh leaves the page as it is until the next one.
  setTimeout(() => refreshLiveRegions().then(poll, poll), LIVE_INTERVAL_MS);
})();
