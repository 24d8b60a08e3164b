// Draws measures for the slider: a density in 1-D, and above that a heat map or
// points over the first two columns.

import { el } from "../dom.js";
import { extent, Frame } from "./plot-frame.js";

const ink = "#0b5c8f";
const maxDrawnPoints = 20_000;

/**
 * Returns a canvas, and a function that draws measures[i] on it. The axes hold
 * every measure in all, so that panels side by side can be compared.
 */
export function plotter(measures, all, { columns, image }, panelCount) {
  const canvas = el("canvas", { role: "img", "aria-label": `The measure at the slider's position, over ${columns.slice(0, 2).join(" and ")}` });
  if (columns.length === 1) {
    const x = { label: columns[0], range: extent(all.map(({ density }) => density.x)) };
    const y = { label: "density", range: [0, 1.05 * densityCeiling(all)] };
    const frame = new Frame(canvas, { width: panelCount > 1 ? 520 : 1040, height: 280, x, y });
    return { canvas, draw: (i) => frame.draw(() => drawDensities(frame, measures, i)) };
  }
  const axis = (k) => ({ label: columns[k], range: span(all, k) });
  // A picture's first axis is its rows, top first.
  const [x, y] = image ? [axis(1), axis(0)] : [axis(0), axis(1)];
  if (image) y.range.reverse();
  const frame = new Frame(canvas, { width: 520, height: 340, x, y, equalScales: image });
  return { canvas, draw: (i) => frame.draw(() => (measures[i].axes ? drawHeat : drawPoints)(frame, measures[i], image)) };
}

/** The highest density, unless a few spikes would flatten every other curve. */
function densityCeiling(measures) {
  const peaks = measures.map(({ density }) => extent([density.y])[1]).sort((a, b) => a - b);
  return Math.min(peaks.at(-1), 4 * peaks[Math.floor(peaks.length / 2)]);
}

/** The range of column k: out to the edges of a grid's cells, or a little beyond the points. */
function span(measures, k) {
  const [lo, hi] = extent(measures.map(({ axes, points }) => axes?.[k] ?? points.map((point) => point[k])));
  const nodes = measures[0].axes?.[k].length;
  const margin = (hi - lo) * (nodes > 1 ? 0.5 / (nodes - 1) : 0.03);
  return [lo - margin, hi + margin];
}

function drawDensities({ context, toX, toY }, measures, i) {
  const trace = ({ density: { x, y } }) => {
    const path = new Path2D();
    path.moveTo(toX(x[0]), toY(0));
    x.forEach((_, j) => path.lineTo(toX(x[j]), toY(y[j])));
    path.lineTo(toX(x.at(-1)), toY(0));
    return path;
  };
  Object.assign(context, { strokeStyle: "#9aa7b4", lineWidth: 1, lineJoin: "round" });
  context.setLineDash([4, 3]);
  for (const end of [measures[0], measures.at(-1)]) context.stroke(trace(end));
  context.setLineDash([]);
  Object.assign(context, { strokeStyle: ink, fillStyle: `${ink}30`, lineWidth: 2 });
  const path = trace(measures[i]);
  context.fill(path);
  context.stroke(path);
}

function drawPoints({ context, toX, toY }, { points, weights }, image) {
  const stride = Math.ceil(points.length / maxDrawnPoints);
  const heaviest = extent([weights])[1];
  const size = Math.max(2, Math.min(7, 120 / Math.sqrt(points.length)));
  const [across, up] = image ? [1, 0] : [0, 1];
  context.fillStyle = ink;
  for (let j = 0; j < points.length; j += stride) {
    context.globalAlpha = 0.6 * (weights[j] / heaviest);
    context.beginPath();
    context.arc(toX(points[j][across]), toY(points[j][up]), size / 2, 0, 2 * Math.PI);
    context.fill();
  }
}

function drawHeat({ context, box, fromX, fromY }, { axes, weights }, image) {
  const [first, second] = axes;
  const depth = weights.length / (first.length * second.length);
  const marginal = new Float64Array(first.length * second.length);
  weights.forEach((mass, j) => (marginal[Math.floor(j / depth)] += mass));
  const heaviest = extent([marginal])[1];

  // Each pixel takes the shade of its nearest node, so the axes need not be evenly spaced.
  const offsets = (length, start, valueAt, nodes, stride) => Array.from({ length }, (_, p) => stride * nearest(nodes, valueAt(start + p + 0.5)));
  const [across, up] = image ? [[second, 1], [first, second.length]] : [[first, second.length], [second, 1]];
  const columns = offsets(box.width, box.left, fromX, ...across);
  const rows = offsets(box.height, box.top, fromY, ...up);
  const pixels = new ImageData(box.width, box.height);
  let at = 0;
  for (const row of rows) {
    for (const column of columns) {
      pixels.data[at + 1] = 60;
      pixels.data[at + 2] = 110;
      pixels.data[at + 3] = (255 * marginal[row + column]) / heaviest;
      at += 4;
    }
  }
  const raster = new OffscreenCanvas(box.width, box.height);
  raster.getContext("2d").putImageData(pixels, 0, 0);
  context.drawImage(raster, box.left, box.top);
}

const nearest = (nodes, x) => nodes.reduce((best, node, j) => (Math.abs(node - x) < Math.abs(nodes[best] - x) ? j : best), 0);
