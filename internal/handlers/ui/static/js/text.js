// Numbers, times and names as people read them.

const grouped = new Intl.NumberFormat("en");
const moment = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });

/** Rounds to five significant digits, but never a whole number of everyday size. */
export function number(x) {
  const size = Math.abs(x);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return x.toExponential(2);
  return String(size >= 1e4 ? Math.round(x) : Number(x.toPrecision(5)));
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export const count = (n, noun) => `${grouped.format(n)} ${noun}${n === 1 ? "" : "s"}`;

export const when = (time) => moment.format(new Date(time));

export function duration(seconds) {
  if (seconds < 0.001) return "under 1 ms";
  if (seconds < 1) return `${Math.round(1000 * seconds)} ms`;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

export function bytes(n) {
  const power = Math.min(3, Math.floor(Math.log10(n || 1) / 3));
  return `${Number((n / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB"][power]}`;
}

const spellings = new Map(Object.entries({
  gpca: "Geodesic PCA", w2: "W₂ distance", p_value: "p-value", r_squared: "R²", frechet_variance: "Fréchet variance",
  adjusted_r_squared: "Adjusted R²", count: "Measures", selection: "Choice of epsilon",
  id: "Id column", ids: "Measures", select: "Measures and columns",
}));

/** Turns a name in the API, such as max_points, into a heading. */
export const heading = (name) => spellings.get(name) ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** The few parameters that tell most jobs of one type apart. */
export function jobVariant({ params }) {
  const { method, epsilon, group_by: groups } = params ?? {};
  return [method, epsilon && `ε ${epsilon}`, groups && `by ${groups}`].filter(Boolean).join(", ");
}

export const datasetName = (dataset) => dataset.name || `Dataset ${dataset.id.slice(-6)}`;

export const datasetSize = ({ count: n, kind, dimension }) => `${count(n, kind.slice(0, -1))}, ${dimension}-D`;
