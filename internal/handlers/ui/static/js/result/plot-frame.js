// Axes on a canvas, and the mapping between data and pixels.

const sharpness = 2;
const margin = { left: 60, right: 16, top: 8, bottom: 42 };

/** The least and the greatest number in some lists, set apart if they are equal. */
export function extent(lists) {
  let lo = Infinity, hi = -Infinity;
  for (const list of lists) {
    for (const x of list) {
      lo = Math.min(lo, x);
      hi = Math.max(hi, x);
    }
  }
  return lo < hi ? [lo, hi] : [lo - (Math.abs(lo) || 1), hi];
}

/** About five round numbers within a range. */
function ticks(range) {
  const [lo, hi] = range.toSorted((a, b) => a - b);
  const decade = 10 ** Math.floor(Math.log10((hi - lo) / 6));
  const step = [1, 2, 5, 10].map((m) => m * decade).find((size) => (hi - lo) / size <= 6.5);
  const first = Math.ceil(lo / step);
  return Array.from({ length: Math.floor(hi / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

const linear = ([a, b], [c, d]) => (x) => c + ((x - a) / (b - a)) * (d - c);

/**
 * Clears a canvas and draws the axes x and y, each {label, range}. With equalScales,
 * a unit is as long on both. What is drawn afterwards stays in the box between them.
 */
export function frame(canvas, { width, height, x, y, equalScales }) {
  const box = { left: margin.left, top: margin.top, width: width - margin.left - margin.right, height: height - margin.top - margin.bottom };
  if (equalScales) {
    const ratio = Math.abs((x.range[1] - x.range[0]) / (y.range[1] - y.range[0]));
    const fitted = Math.ceil(Math.min(box.width, box.height * ratio));
    box.left += Math.floor((box.width - fitted) / 2);
    box.width = fitted;
    box.height = Math.ceil(Math.min(box.height, fitted / ratio));
  }
  const bottom = box.top + box.height;
  const across = [box.left, box.left + box.width], up = [bottom, box.top];
  const toX = linear(x.range, across), toY = linear(y.range, up);

  Object.assign(canvas, { width: sharpness * width, height: sharpness * height });
  const context = canvas.getContext("2d");
  context.scale(sharpness, sharpness);
  Object.assign(context, { font: "12px sans-serif", fillStyle: "#55626f", strokeStyle: "#cfd7df", textBaseline: "middle", textAlign: "right" });
  context.strokeRect(box.left, box.top, box.width, box.height);
  for (const value of ticks(y.range)) context.fillText(value, box.left - 6, toY(value), margin.left - 22);
  context.textAlign = "center";
  for (const value of ticks(x.range)) context.fillText(value, toX(value), bottom + 13);
  context.fillText(x.label, box.left + box.width / 2, bottom + 32);
  context.save();
  context.rotate(-Math.PI / 2);
  context.fillText(y.label, -(box.top + box.height / 2), box.left - margin.left + 8);
  context.restore();
  context.rect(box.left, box.top, box.width, box.height);
  context.clip();
  return { context, box, toX, toY, fromX: linear(across, x.range), fromY: linear(up, y.range) };
}
