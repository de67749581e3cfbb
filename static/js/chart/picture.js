import { element } from "../dom.js";
import { colourOf, DASHES, font } from "./plot.js";

const [MARGIN, HEAD, LINE, SWATCH] = [20, 56, 22, 26];

/** The plot as it is on the page, with its title above and its legend below, as a PNG. */
export function toPicture(plot, box, chart, hidden) {
  const card = getComputedStyle(box.parentElement);
  const canvas = element("canvas");
  const ctx = canvas.getContext("2d");
  ctx.font = font(13);
  let [x, y] = [MARGIN, HEAD + plot.height + LINE];
  const legend = chart.series.filter(({ label }) => !hidden.has(label)).map((series) => {
    const width = SWATCH + ctx.measureText(series.label).width + MARGIN;
    if (x > MARGIN && x + width > plot.width + 2 * MARGIN) [x, y] = [MARGIN, y + LINE];
    x += width;
    return [series, x - width, y];
  });

  const scale = plot.ctx.canvas.width / plot.width;
  Object.assign(canvas, { width: (plot.width + 2 * MARGIN) * scale, height: (y + LINE) * scale });
  ctx.fillStyle = card.backgroundColor;
  ctx.fillRect(0, 0, canvas.width, canvas.height);
  ctx.scale(scale, scale);
  ctx.drawImage(plot.ctx.canvas, MARGIN, HEAD, plot.width, plot.height);
  Object.assign(ctx, { fillStyle: card.color, font: font(17, 650), textBaseline: "middle", lineWidth: 2.5 });
  ctx.fillText(chart.title, MARGIN, HEAD / 2);
  ctx.font = font(13);
  for (const [series, left, middle] of legend) {
    ctx.strokeStyle = colourOf(box, series);
    ctx.setLineDash(DASHES[series.kind] ?? []);
    ctx.stroke(new Path2D(`M${left} ${middle}h${SWATCH - 7}`));
    ctx.fillText(series.label, left + SWATCH, middle);
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}
