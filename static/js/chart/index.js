/** Brings each card of parts/chart.html to life, and draws it again when its data, size or colours change. */
import { element } from "../dom.js";
import { toPicture } from "./picture.js";
import { drawPlot, font, swatch } from "./plot.js";
import { format, formatBand, hasValue, marksAt, rowsOf, toCsv } from "./rows.js";

function tableOf(chart) {
  const events = (text) => (chart.marks.length ? [text] : []);
  const text = (cell) => {
    if (!hasValue(cell)) return "";
    const band = formatBand(cell, chart.y);
    return format(cell[0], chart.y) + (band && ` (${band})`);
  };
  const heads = [chart.x.label, ...chart.series.map(({ label }) => label), ...events("Change")];
  const rows = rowsOf(chart).filter(({ cells }) => cells.some(hasValue)).map(({ x, cells }) => {
    const values = [...chart.series.map((_, column) => text(cells[column])), ...events(marksAt(chart, x))];
    return element("tr", {}, element("th", { scope: "row" }, format(x, chart.x)), ...values.map((value) => element("td", {}, value)));
  });
  return element(
    "table",
    {},
    element("caption", { className: "visually-hidden" }, `${chart.title}: ${chart.y.label}`),
    element("thead", {}, element("tr", {}, ...heads.map((head) => element("th", { scope: "col" }, head)))),
    element("tbody", {}, ...rows),
  );
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function mount(card) {
  const [box, table, legend, empty] = [".chart-plot", ".chart-table", ".chart-legend", ".empty"].map((part) => card.querySelector(part));
  const hidden = new Set();
  let chart, plot;

  function draw() {
    plot?.destroy();
    plot = chart.series.length && box.clientWidth ? drawPlot(box, chart, hidden) : undefined;
  }

  function legendItem(series) {
    const button = element("button", { type: "button", ariaPressed: String(!hidden.has(series.label)), title: "Show or hide" }, swatch(series), series.label);
    button.onclick = () => {
      if (!hidden.delete(series.label)) hidden.add(series.label);
      button.ariaPressed = String(!hidden.has(series.label));
      draw();
    };
    return element("li", {}, button, ...(series.meaning ? [element("p", { className: "meaning" }, series.meaning)] : []));
  }

  function load() {
    chart = JSON.parse(card.querySelector("script").textContent);
    const filled = chart.series.length > 0;
    box.hidden = table.hidden = card.querySelector(".chart-actions").hidden = !filled;
    empty.hidden = filled;
    empty.lastElementChild.textContent = chart.empty;
    card.querySelector(".chart-note").textContent = chart.note;
    if (chart.series.length < 2) hidden.clear();
    legend.replaceChildren(...(chart.series.length > 1 ? chart.series.map(legendItem) : []));
    table.replaceChildren(...(filled ? [tableOf(chart)] : []));
    draw();
  }

  const actions = {
    // The byte-order mark makes Excel read the file as UTF-8.
    csv: () => download(new Blob(["\ufeff", toCsv(chart)], { type: "text/csv" }), `${chart.id}.csv`),
    png: async () => download(await toPicture(plot, box, chart, hidden), `${chart.id}.png`),
    table(button) {
      const shown = !table.classList.toggle("visually-hidden");
      button.ariaPressed = String(shown);
      table.toggleAttribute("tabindex", shown);
      if (shown) table.tabIndex = 0;
    },
  };
  for (const button of card.querySelectorAll("[data-chart]")) button.onclick = () => actions[button.dataset.chart](button);

  load();
  card.addEventListener("live", load);
  document.addEventListener("theme", draw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  new ResizeObserver(() => plot?.width !== box.clientWidth && draw()).observe(box);
}

// A canvas does not redraw its text when a font arrives.
await document.fonts.load(font(12)).catch(() => {});
document.querySelectorAll(".chart").forEach(mount);
