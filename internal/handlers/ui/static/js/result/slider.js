// Slides along a geodesic, or along a principal component. It shows only
// measures that the server computed, and interpolates nothing.

import { el, fill } from "../dom.js";
import { number } from "../text.js";
import { button, card, tabs } from "../widgets.js";
import { plotter } from "./plot.js";

const sweepTime = 2400;

/** Returns the slider for a result, or null if it holds no path. */
export function slider(result, signal) {
  const tracks = tracksOf(result).filter(({ times }) => times.length > 1);
  if (!tracks.length) return null;
  const body = el("div");
  const chooser = tabs(tracks.map(({ name }) => name), (i) => fill(body, player(tracks[i], result, signal)));
  return card(result.components ? "Slide along a component" : "Slide along the geodesic", tracks.length > 1 && chooser, body);
}

/** A track has a measure for each of its times, in each of its panels. */
function tracksOf({ steps, components = [] }) {
  if (steps?.[0]?.measure) {
    const ordered = steps.toSorted((a, b) => a.t - b.t);
    return [{
      unit: "t",
      times: ordered.map(({ t }) => t),
      panels: [
        { title: "Geodesic: mass moves", measures: ordered.map(({ measure }) => measure) },
        { title: "Mixture: mass fades", measures: ordered.map(({ mixture }) => mixture) },
      ],
    }];
  }
  return components.map(({ modes }, k) => ({
    name: `Component ${k + 1}`,
    unit: "score",
    times: modes.map(({ t }) => t),
    panels: [{ title: `The barycenter, moved along component ${k + 1}`, measures: modes.map(({ measure }) => measure) }],
  }));
}

function player({ unit, times, panels }, space, signal) {
  const last = times.length - 1;
  const plots = plotter(panels.map(({ measures }) => measures), space);
  const range = el("input", { type: "range", min: 0, max: last, value: Math.floor(last / 2), "aria-label": unit, oninput: draw });
  const reading = el("output");
  const play = button("Play", () => (timer ? stop() : start()));
  let timer = 0, direction = 1;

  function draw() {
    const words = `${unit} = ${number(times[range.valueAsNumber])}`;
    fill(reading, words);
    range.setAttribute("aria-valuetext", words);
    plots.draw(range.valueAsNumber);
  }

  function start() {
    timer = setInterval(advance, Math.max(40, sweepTime / times.length));
    fill(play, "Pause");
  }

  function stop() {
    clearInterval(timer);
    timer = 0;
    fill(play, "Play");
  }

  function advance() {
    if (signal.aborted || !range.isConnected) return stop();
    const at = range.valueAsNumber;
    direction = at === last ? -1 : at === 0 ? 1 : direction;
    range.value = at + direction;
    draw();
  }

  draw();
  return [
    el("div.plots", panels.map(({ title }, k) => el("figure", el("figcaption", title), plots.canvases[k]))),
    el("div.transport", play, range, reading),
  ];
}
