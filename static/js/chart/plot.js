/** Drawing a chart with uPlot, in the colours that the page has now. */
import { element } from "../dom.js";
import { format, formatBand, hasBand, hasValue, marksAt, rowsOf } from "./rows.js";

export const DASHES = { dashed: [7, 5], dotted: [2, 4] };
export const font = (size, weight = 400) => `${weight} ${size}px Inter, system-ui, sans-serif`;
export const swatch = ({ kind, colour }) => element("span", { className: `swatch ${kind} colour-${colour}` });

const MOST_MARKERS = 40;
const LONGEST_NAME = 16;
const STEPS = Array.from({ length: 18 }, (_, power) => [1, 2, 5].map((digit) => Number(`${digit}e${power - 6}`))).flat();

const faded = (colour, alpha) => colour.replace(/^rgb\((.*)\)$/, `rgba($1, ${alpha})`);

/** A canvas knows no CSS variables, so each colour is read from an element that has it. */
export function colourOf(box, series) {
  const probe = box.appendChild(swatch(series));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function axisOptions(axis, style) {
  const places = (step) => Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  return {
    label: axis.label,
    labelFont: font(12, 550),
    labelSize: 20,
    font: font(12),
    stroke: style.color,
    ticks: { show: false },
    grid: { stroke: style.outlineColor, width: 1 },
    incrs: STEPS.filter((step) => step >= 10 ** -axis.places),
    values: (plot, ticks, index, space, step) => ticks.map((tick) => format(tick, { names: [], places: places(step) })),
  };
}

function categoryOptions(names, width) {
  const short = (name) => ([...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name);
  const longest = Math.max(...names.map((name) => short(name).length));
  const slanted = (width - 70) / names.length < longest * 7.5;
  const every = Math.ceil((names.length * 20) / width);
  return {
    splits: () => [...names.keys()].filter((index) => index % every === 0),
    values: (plot, ticks) => ticks.map((tick) => short(names[tick])),
    rotate: slanted ? 40 : 0,
    size: slanted ? 22 + longest * 4.4 : 30,
  };
}

function ranges(chart) {
  const fromZero = chart.y.from_zero || chart.series.some(({ kind }) => kind === "bars");
  const margin = (low, high, axis, share) => Math.max((high - low) * share, low === high ? 10 ** -axis.places : 0);
  const xs = chart.series.flatMap(({ points }) => points.map(([x]) => x));
  const [first, last] = [Math.min(...xs, chart.x.from_zero ? 0 : Infinity), Math.max(...xs)];
  const side = chart.x.names.length ? 0.7 : margin(first, last, chart.x, 0.015);
  return {
    x: { time: false, range: () => [first - side, last + side] },
    y: {
      range(plot, least, most) {
        const values = [least ?? 0, most ?? 1, ...chart.levels.map(([level]) => level), ...(fromZero ? [0] : [])];
        const [low, high] = [Math.min(...values), Math.max(...values)];
        const room = margin(low, high, chart.y, 0.08) + (fromZero ? 0 : 10 ** -chart.y.places);
        return [fromZero && low === 0 ? 0 : low - room, high + room];
      },
    },
  };
}

function seriesOptions({ kind, points }, colour, surface, show) {
  const options = { show, stroke: colour, width: kind === "line" ? 2.25 : 1.75, dash: DASHES[kind]?.map((n) => n * devicePixelRatio) };
  if (kind === "bars") return { ...options, width: 0, fill: faded(colour, 0.85), points: { show: false }, paths: uPlot.paths.bars({ size: [0.7, 44], radius: [0.12, 0] }) };
  if (kind === "dots") return { ...options, paths: () => null, points: { show: true, size: 6, width: 0, fill: faded(colour, 0.55) } };
  const markers = points.length === 1 || (kind === "line" && points.length <= MOST_MARKERS);
  return { ...options, points: { show: markers, size: 8, width: 1.5, stroke: surface, fill: colour } };
}

function drawGuides(plot, chart, ink) {
  const { ctx, bbox } = plot;
  const unit = devicePixelRatio;
  ctx.save();
  Object.assign(ctx, { strokeStyle: ink, fillStyle: ink, lineWidth: unit, font: font(11 * unit, 550), textBaseline: "top" });
  ctx.setLineDash([3 * unit, 3 * unit]);
  const rule = (...ends) => ctx.stroke(new Path2D(`M${ends[0]} ${ends[1]}L${ends[2]} ${ends[3]}`));
  chart.marks.forEach(([at, label], turn) => {
    const x = Math.round(plot.valToPos(at, "x", true)) + 0.5;
    const late = x > bbox.left + bbox.width * 0.75;
    rule(x, bbox.top, x, bbox.top + bbox.height);
    ctx.textAlign = late ? "right" : "left";
    ctx.fillText(label, x + (late ? -5 : 5) * unit, bbox.top + (2 + (turn % 3) * 14) * unit);
  });
  ctx.textAlign = "left";
  for (const [at, label] of chart.levels) {
    const y = Math.round(plot.valToPos(at, "y", true)) + 0.5;
    rule(bbox.left, y, bbox.left + bbox.width, y);
    ctx.fillText(label, bbox.left + 4 * unit, y + 4 * unit);
  }
  ctx.restore();
}

function showTip(plot, tip, chart, row, hidden) {
  tip.hidden = !row?.cells.some(hasValue);
  if (tip.hidden) return;
  const lines = chart.series.flatMap((series, column) => {
    const cell = row.cells[column];
    if (!hasValue(cell) || hidden.has(series.label)) return [];
    const band = element("span", { className: "muted" }, formatBand(cell, chart.y));
    return [element("p", {}, swatch(series), series.label, band, element("strong", {}, format(cell[0], chart.y)))];
  });
  const title = element("strong", {}, `${chart.x.label}: ${format(row.x, chart.x)}`);
  tip.replaceChildren(title, ...lines, element("span", { className: "muted" }, marksAt(chart, row.x)));
  const x = plot.valToPos(row.x, "x");
  const fits = x + 14 + tip.offsetWidth < plot.over.clientWidth;
  tip.style.left = `${fits ? x + 14 : Math.max(x - 14 - tip.offsetWidth, -plot.over.offsetLeft)}px`;
}

/** `hidden` holds the labels of the series to leave out. */
export function drawPlot(box, chart, hidden) {
  const style = getComputedStyle(box);
  const surface = getComputedStyle(box.parentElement).backgroundColor;
  const rows = rowsOf(chart);
  const [data, series, bands] = [[rows.map(({ x }) => x)], [{}], []];
  // uPlot joins a line across undefined and breaks it at null. The first series is drawn last, on top.
  for (const [column, one] of [...chart.series.entries()].reverse()) {
    const [colour, show] = [colourOf(box, one), !hidden.has(one.label)];
    const add = (part, options) => data.push(rows.map(({ cells }) => cells[column] && (cells[column][part] ?? null))) && series.push(options) - 1;
    if (hasBand(one)) {
      const edge = { show, stroke: "transparent", width: 0.01, points: { show: false } };
      bands.push({ series: [add(2, edge), add(1, { ...edge })], fill: faded(colour, one.kind === "line" ? 0.15 : 0.08) });
    }
    add(0, seriesOptions(one, colour, surface, show));
  }
  const tip = element("div", { className: "chart-tip", hidden: true });
  const categories = chart.x.names.length ? categoryOptions(chart.x.names, box.clientWidth) : {};
  const widest = (plot, labels) => 14 + 7 * Math.max(3, ...(labels ?? []).map((label) => label.length));
  const plot = new uPlot(
    {
      width: box.clientWidth,
      height: box.clientHeight,
      padding: [8, 14, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
      scales: ranges(chart),
      axes: [
        { ...axisOptions(chart.x, style), grid: { show: false }, size: 28, space: 70, ...categories },
        { ...axisOptions(chart.y, style), size: widest, space: 36 },
      ],
      series,
      bands,
      hooks: {
        draw: [(drawn) => drawGuides(drawn, chart, style.color)],
        setCursor: [(drawn) => showTip(drawn, tip, chart, rows[drawn.cursor.idx], hidden)],
      },
    },
    data,
    box,
  );
  plot.over.append(tip);
  return plot;
}
