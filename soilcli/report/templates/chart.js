// The calculator's chart: the prediction and its interval along one input, beside tested mixes.
function shape(parent, tag, attributes, text) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  if (text !== undefined) made.textContent = text;
  return parent.appendChild(made);
}

function extent(values) {
  const finite = values.filter(Number.isFinite);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  const margin = 0.05 * (high - low || Math.abs(high) || 1);
  return [low - margin, high + margin];
}

function ticksOf([low, high], most) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit * most >= high - low);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(12)));
  return ticks.map((tick) => [tick, tick && (Math.abs(tick) < 1e-3 || Math.abs(tick) >= 1e6) ? tick.toExponential() : String(tick)]);
}

// Returns the stretches of neighbours that pass a test. A leap, as across a pole, ends a stretch.
function stretches(curve, passes, leap) {
  const found = [];
  curve.forEach((point, at) => {
    if (!passes(point)) return;
    const before = curve[at - 1];
    if (!before || !passes(before) || Math.abs(point.predicted - before.predicted) > leap) found.push([]);
    found.at(-1).push(point);
  });
  return found;
}

function drawChart(chart, { curve, tests, yours, levels, xLabel, yLabel }) {
  chart.replaceChildren();
  const defined = ({ predicted }) => Number.isFinite(predicted);
  const valid = (point) => defined(point) && !point.reason;
  const marked = [...tests, ...yours].map(({ y }) => y);
  // Values that are far from every test, as near a pole, must not flatten the rest.
  const [least, most] = extent(marked);
  const reach = 2 * Math.max(most - least, Math.abs(most));
  const drawn = curve.flatMap((point) => (valid(point) ? [point.predicted, point.lower, point.upper] : [point.predicted]));
  const ys = extent([...marked, ...drawn.filter((y) => y > least - reach && y < most + reach)]);
  const xs = levels ? [-0.5, levels.length - 0.5] : extent(curve.map(({ x }) => x));
  const yTicks = ticksOf(ys, 6);
  const left = 28 + 7.5 * Math.max(1, ...yTicks.map(([, text]) => text.length));
  const [width, height] = [chart.clientWidth - left - 12, chart.clientHeight - 48].map((size) => Math.max(size, 1));
  const px = (x) => width * (x - xs[0]) / (xs[1] - xs[0]);
  const py = (y) => Math.min(Math.max(height * (ys[1] - y) / (ys[1] - ys[0]), -1e4), 1e4);
  const frame = shape(chart, "g", { transform: `translate(${left} 6)` });
  for (const [tick, text] of yTicks) {
    shape(frame, "line", { class: "grid", x2: width, y1: py(tick), y2: py(tick) });
    shape(frame, "text", { x: -6, y: py(tick) + 4, "text-anchor": "end" }, text);
  }
  const letters = Math.floor(width / (levels?.length ?? 1) / 7.5);
  const named = levels?.map((level, at) => [at, level.length > letters ? `${level.slice(0, Math.max(0, letters - 1))}…` : level]);
  for (const [tick, text] of named ?? ticksOf(xs, Math.max(2, width / 70))) {
    shape(frame, "text", { x: px(tick), y: height + 16, "text-anchor": "middle" }, text);
  }
  shape(frame, "text", { x: width / 2, y: height + 36, "text-anchor": "middle" }, xLabel);
  shape(frame, "text", { transform: `translate(${12 - left} ${height / 2}) rotate(-90)`, "text-anchor": "middle" }, yLabel);

  const plot = shape(frame, "svg", { width, height }); // An inner svg cuts off what leaves it.
  const path = (points, name) => points.map((point) => `${px(point.x)},${py(point[name])}`).join(" ");
  const leap = ys[1] - ys[0];
  const banded = (point) => valid(point) && Number.isFinite(point.lower + point.upper);
  if (levels) {
    for (const point of curve.filter(banded)) {
      shape(plot, "rect", { class: "band", x: px(point.x) - 6, width: 12, y: py(point.upper), height: py(point.lower) - py(point.upper) });
    }
    for (const point of curve.filter(defined)) {
      const mark = shape(plot, "rect", { class: valid(point) ? "level" : "level-beyond", x: px(point.x) - 9, width: 18, y: py(point.predicted) - 1.5, height: 3 });
      shape(mark, "title", {}, levels[point.x]);
    }
  } else {
    for (const points of stretches(curve, banded, leap)) {
      shape(plot, "polygon", { class: "band", points: `${path(points, "lower")} ${path([...points].reverse(), "upper")}` });
    }
    for (const [name, passes] of [["beyond", defined], ["curve", valid]]) {
      for (const points of stretches(curve, passes, leap)) shape(plot, "polyline", { class: name, points: path(points, "predicted") });
    }
  }
  for (const { x, y } of yours.filter(({ y }) => Number.isFinite(y))) {
    shape(plot, "path", { class: "yours", d: `M${px(x)},${py(y) - 8} l8,8 -8,8 -8,-8z` });
  }
  for (const { x, y, same, title } of [...tests].reverse()) {
    shape(shape(plot, "circle", { class: same ? "same" : "near", cx: px(x), cy: py(y), r: 3 }), "title", {}, title);
  }
}
