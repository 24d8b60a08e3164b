// Draws measures for the slider: a density in 1-D, and above that a heat map or
// points over the first two columns.

import { el } from "../dom.js";
import { extent, frame } from "./plot-frame.js";

const ink = "#0b5c8f";
const maxDrawnPoints = 20_000;

/**
 * Each panel is a list of measures. Returns a canvas for each, and a function
 * that draws the measures at one index. Panels share their axes and shades.
 */
export function plotter(panels, { columns, image }) {
  const label = `The measure at the slider's position, over ${columns.slice(0, 2).join(" and ")}`;
  const canvases = panels.map(() => el("canvas", { role: "img", "aria-label": label }));
  return { canvases, draw: (columns.length === 1 ? linePlotter : planePlotter)(canvases, panels, columns, image) };
}

function linePlotter(canvases, panels, [column]) {
  const peak = ({ density }) => extent([density.y])[1];
  const peaks = panels.flat().map(peak).sort((a, b) => a - b);
  // A spike raises the axis only while it is on show, or it would flatten every other curve.
  const usual = Math.min(peaks.at(-1), 2.5 * peaks[Math.floor(peaks.length / 2)]);
  const x = { label: column, range: extent(panels.flat().map(({ density }) => density.x)) };
  return (i) => {
    const y = { label: "density", range: [0, 1.05 * Math.max(usual, ...panels.map((measures) => peak(measures[i])))] };
    canvases.forEach((canvas, k) => drawDensities(frame(canvas, { width: 1040 / panels.length, height: 260, x, y }), panels[k], i));
  };
}

function planePlotter(canvases, panels, columns, image) {
  const axis = (k) => ({ label: columns[k], range: span(panels.flat(), k) });
  // A picture's first axis is its rows, top first.
  const [x, y] = image ? [axis(1), axis(0)] : [axis(0), axis(1)];
  if (image) y.range.reverse();
  return (i) => {
    const shown = panels.map((measures) => (measures[i].axes ? flattened(measures[i]) : measures[i]));
    const heaviest = extent(shown.map(({ weights }) => weights))[1];
    shown.forEach((measure, k) => {
      const axes = frame(canvases[k], { width: 520, height: 340, x, y, equalScales: image });
      (measure.axes ? drawHeat : drawPoints)(axes, measure, heaviest, image);
    });
  };
}

/** Sums a grid's weights over all but its first two axes. */
function flattened({ axes, weights }) {
  const sums = new Float64Array(axes[0].length * axes[1].length);
  const depth = weights.length / sums.length;
  weights.forEach((mass, j) => (sums[Math.floor(j / depth)] += mass));
  return { axes, weights: sums };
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

function drawPoints({ context, toX, toY }, { points, weights }, heaviest, image) {
  const stride = Math.ceil(points.length / maxDrawnPoints);
  const size = Math.max(2, Math.min(7, 120 / Math.sqrt(points.length)));
  const [across, up] = image ? [1, 0] : [0, 1];
  context.fillStyle = ink;
  for (let j = 0; j < points.length; j += stride) {
    context.globalAlpha = 0.6 * Math.sqrt(weights[j] / heaviest);
    context.beginPath();
    context.arc(toX(points[j][across]), toY(points[j][up]), size / 2, 0, 2 * Math.PI);
    context.fill();
  }
}

function drawHeat({ context, box, fromX, fromY }, { axes: [first, second], weights }, heaviest, image) {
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
      pixels.data[at + 3] = (255 * weights[row + column]) / heaviest;
      at += 4;
    }
  }
  const raster = new OffscreenCanvas(box.width, box.height);
  raster.getContext("2d").putImageData(pixels, 0, 0);
  context.drawImage(raster, box.left, box.top);
}

const nearest = (nodes, x) => nodes.reduce((best, node, j) => (Math.abs(node - x) < Math.abs(nodes[best] - x) ? j : best), 0);
