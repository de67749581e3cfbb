/** A chart's series side by side: what the plot, the table and the CSV file are all made from. */

/** Rows of {x, cells}, where a cell is [y, low, high] or undefined. Points that share an x keep their order. */
export function rowsOf(chart) {
  const byX = new Map();
  chart.series.forEach((series, column) => {
    const seen = new Map();
    for (const [x, ...cell] of series.points) {
      const turn = seen.get(x) ?? 0;
      seen.set(x, turn + 1);
      if (!byX.has(x)) byX.set(x, []);
      (byX.get(x)[turn] ??= { x, cells: [] }).cells[column] = cell;
    }
  });
  return [...byX.values()].flat().sort((a, b) => a.x - b.x);
}

export const hasBand = (series) => series.points.some((point) => point[2] != null);
export const hasValue = (cell) => cell?.[0] != null;

export function format(value, axis) {
  if (axis.names.length) return axis.names[value];
  return value.toLocaleString("en", { minimumFractionDigits: axis.places, maximumFractionDigits: axis.places, signDisplay: "negative" });
}

export const formatBand = ([, low, high], axis) => (low == null ? "" : `${format(low, axis)} to ${format(high, axis)}`);

export const marksAt = (chart, x) => chart.marks.filter(([at]) => at === x).map(([, label]) => label).join("; ");

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run text that starts like a formula.
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

export function toCsv(chart) {
  const widths = chart.series.map((series) => (hasBand(series) ? 3 : 1));
  const names = chart.series.flatMap(({ label }, column) =>
    ["", ", low", ", high"].slice(0, widths[column]).map((bound) => `${label}: ${chart.y.label}${bound}`),
  );
  const events = (value) => (chart.marks.length ? [value] : []);
  const rows = rowsOf(chart).filter(({ cells }) => cells.some(hasValue)).map(({ x, cells }) => [
    chart.x.names[x] ?? x,
    ...widths.flatMap((width, column) => Array.from({ length: width }, (_, part) => cells[column]?.[part])),
    ...events(marksAt(chart, x)),
  ]);
  return [[chart.x.label, ...names, ...events("Change")], ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
}
