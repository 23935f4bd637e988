"use strict";
{% include "domain.js" %}
{% include "interval.js" %}
{% include "chart.js" %}
const functions = [
{% for source in functions %}
{{ source | safe }},
{% endfor %}
];
const element = (id) => document.getElementById(id);
const { models, tables } = JSON.parse(element("stored").textContent);
const typed = new Map(); // What the reader typed outlasts a change of model.
const NEAREST_TESTS = 5;
const ANCHORS = 16;
let model, table, predict, fields = [];

const rounded = (value) => {
  const size = Math.abs(value);
  if (size >= 1e6 || (size < 1e-4 && size > 0)) return value.toExponential(3);
  return size >= 1000 ? value.toFixed(0) : value.toPrecision(4);
};

// A point or a comma is the decimal mark. Anything else, such as "5 kg" or "1.2.3", is no number.
const NUMBER = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const THOUSANDS_OR_DECIMAL = /^[+-]?[1-9]\d{0,2},\d{3}$/;

function readNumber(name, typedText) {
  const text = typedText.trim().replace("\u2212", "-");
  const withPoint = text.replace(",", ".");
  if (THOUSANDS_OR_DECIMAL.test(text)) {
    return { problem: `${name}: ${text} can be read in two ways. Type ${text.replace(",", "")} or ${withPoint}.` };
  }
  const value = NUMBER.test(text) ? Number(withPoint) : NaN;
  return Number.isFinite(value) ? { value } : { problem: `Type a number for ${name}.` };
}

const shortest = (value) => (typeof value === "number" ? String(Number(value.toPrecision(12))) : value ?? "");
const withUnit = (value) => `${rounded(value)} ${model.unit}`.trim();
const testedMix = (at) => table.domain.inputs.map(({ name, tested }) => [name, tested[at]]);

function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// A list with one entry is no choice, so it is hidden.
function offer(list, options) {
  const before = list.selectedOptions[0]?.text;
  list.replaceChildren(...options);
  list.selectedIndex = Math.max(0, options.findIndex(({ text }) => text === before));
  list.parentNode.hidden = options.length < 2;
}

function showModels() {
  const target = targets[element("target").selectedIndex];
  const options = models.map(({ label }, index) => new Option(label, index));
  element("model").replaceChildren();
  offer(element("model"), options.filter((_, index) => models[index].target === target));
  showInputs();
}

function showInputs() {
  const chosen = Number(element("model").value);
  [model, predict] = [models[chosen], functions[chosen]];
  table = tables[model.table];
  fields = model.inputs.map(fieldFor);
  element("inputs").replaceChildren(...fields.map((field) => field.parentNode));
  const soils = [...soilsOf(model.group).keys()];
  element("soil-name").textContent = model.group;
  offer(element("soil"), [new Option("A new one, not in the table", ""), ...soils.map((soil) => new Option(soil, soil))]);
  const inputs = [...model.inputs].sort((a, b) => (b.name === model.along) - (a.name === model.along));
  offer(element("along"), inputs.map(({ label, name }) => new Option(label, name)));
  const { grade, reason, next_step, tone } = model.verdict;
  element("verdict").className = `whole verdict ${tone}`;
  element("verdict").replaceChildren(make("strong", `${grade}.`), ` ${reason} ${model.error} ${next_step}`);
  calculate();
}

function fieldFor(input, index) {
  const field = make(input.levels ? "select" : "input");
  const start = shortest(testedMix(table.start)[index][1] ?? (input.fill === null ? input.typical : ""));
  if (input.levels) {
    field.append(...input.levels.map((level) => new Option(level, level)));
    if (input.fill !== null) field.append(new Option("Not known", ""));
    field.value = [...field.options].some(({ value }) => value === typed.get(input.name)) ? typed.get(input.name) : start;
  } else {
    // A field of type "number" would drop a decimal comma, and change under the mouse wheel.
    // A phone's decimal keyboard may lack the minus sign.
    const inputMode = input.low < 0 ? "text" : "decimal";
    Object.assign(field, { type: "text", inputMode, value: typed.get(input.name) ?? start });
    if (input.fill !== null) field.placeholder = input.gap === "none" ? shortest(input.fill) : "not known";
  }
  forgetOnLeaving(field);
  field.addEventListener("input", () => {
    typed.set(input.name, field.value);
    fill(soilsOf(input.name).get(field.value) ?? []);
    // With other properties it is another soil, whose interval is wider.
    if (soilsOf(model.group).get(element("soil").value)?.some(([name]) => name === input.name)) element("soil").value = "";
    calculate();
  });
  const range = input.levels ? `${input.levels.length} levels` : input.range;
  const label = make("label", input.label, field, make("small", input.used ? range : "not used by this model"));
  label.title = `Tested: ${input.range}`;
  label.classList.toggle("unused", !input.used);
  return field;
}

// Returns the properties of each soil that this column names.
const soilsOf = (name) => new Map(new Map(table.soils).get(name));

function fill(values) {
  for (const [name, value] of values) {
    const field = fields[model.inputs.findIndex((input) => input.name === name)];
    field.value = shortest(value);
    typed.set(name, field.value);
  }
}

// After Back or Reload, a browser would refill the field without an event, beside another answer.
function forgetOnLeaving(field) {
  field.setAttribute("autocomplete", "off");
}

function readField(input, text) {
  if (text.trim() === "" && input.fill !== null) {
    return { value: input.gap === "none" ? input.fill : input.levels ? "" : NaN };
  }
  if (!input.levels) return readNumber(input.name, text);
  return text === "" ? { problem: `Choose a value of ${input.name}.` } : { value: text };
}

// The twin of `FittedModel.forecast`.
function forecast(given) {
  const row = Object.assign(Object.create(null), given);
  row[""] = element("soil").value;
  const filled = Object.assign(Object.create(null), row);
  for (const { name, fill, gap } of model.inputs) {
    if (isGap(row[name]) && gap === "filled") filled[name] = fill;
  }
  const predicted = predict(filled);
  const check = judge(table.domain, row);
  const [lower, upper] = bounds(model.interval, table.domain, row, predicted, check.distance, predict.spread?.(filled));
  return { predicted, lower, upper, ...check };
}

function calculate() {
  const row = Object.create(null);
  const problems = [];
  model.inputs.forEach((input, index) => {
    const { value, problem } = readField(input, fields[index].value);
    row[input.name] = value;
    fields[index].classList.toggle("outside", isOutside(table.domain.inputs[index], value));
    if (problem) problems.push(problem);
  });
  element("evidence").hidden = element("tests").hidden = problems.length > 0;
  if (problems.length) return showAnswer({ predicted: NaN, lower: NaN, upper: NaN }, problems.join(" "));
  const found = forecast(row);
  const warnings = [];
  if (!Number.isFinite(found.predicted)) warnings.push("The model is undefined at these inputs.");
  const lacking = Object.keys(row).filter((name) => isGap(row[name]));
  if (lacking.length) warnings.push(`This is an estimate without ${lacking.join(", ")}.`);
  if (found.reason) warnings.push(`Do not rely on this number. The mix is outside the valid range: ${found.reason}.`);
  showAnswer(found, warnings.join(" "));
  showCurve(row, found);
  showTests(row);
}

function showAnswer({ predicted, lower, upper, nearest, distance }, warning) {
  const known = Number.isFinite(predicted);
  element("predicted").textContent = `${model.target} = ${known ? withUnit(predicted) : "–"}`;
  element("interval").textContent = !known ? "" : !model.interval
    ? "This model has no prediction interval."
    : `${Number((100 * model.interval.level).toFixed(4))} % prediction interval: ${rounded(lower)} to ${withUnit(upper)}`;
  element("measured").textContent = distance < 1e-9 && !warning
    ? `This mix was tested (row ${table.domain.rows[nearest]}) and gave ${withUnit(table.domain.measured[nearest])}.` : "";
  Object.assign(element("predicted").dataset, { predicted, lower, upper });
  Object.assign(element("warning"), { textContent: warning, hidden: !warning });
}

// Returns the tested mixes, nearest first. The input `ignored` does not count.
function byDistance(row, ignored) {
  const { inputs, rows } = table.domain;
  const counted = inputs.filter(({ name, limits, span }) => name !== ignored && !isGap(row[name]) && (span || !limits));
  const apart = ({ name, limits, span, tested, usual }, at) => {
    const value = isGap(tested[at]) ? usual : tested[at];
    return limits ? (row[name] - value) / span : Number(row[name] !== value);
  };
  return rows.map((_, at) => ({ at, distance: Math.hypot(...counted.map((input) => apart(input, at))) }))
    .sort((a, b) => a.distance - b.distance);
}

function showCurve(row, found) {
  const index = model.inputs.findIndex(({ name }) => name === element("along").value);
  const { name, label, levels, low, high } = model.inputs[index];
  const { tested } = table.domain.inputs[index];
  const given = isGap(row[name]) ? [] : [row[name]];
  const values = levels ?? steps(Math.min(low, ...given), Math.max(high, ...given), given);
  const place = (value) => (levels ? levels.indexOf(value) : value);
  const curveOf = (others) => values.map((value) => ({ x: place(value), ...forecast({ ...row, ...others(value), [name]: value }) }));
  const inRange = (points) => points.filter(({ reason }) => !reason).length / points.length;
  const ranked = byDistance(row, name).filter(({ at }) => !isGap(tested[at]));
  let curve = curveOf(() => ({}));
  let near = ranked.filter(({ distance }, rank) => rank < 2 * NEAREST_TESTS || (distance < 1e-9 && rank < 200));
  element("others").textContent = "The other inputs stay as you gave them.";
  // First try to move only the inputs of a linear relation, and then all.
  const related = ({ name: other }) => table.domain.relations.some(({ input }) => input === other);
  for (const mayMove of !levels && given.length && inRange(curve) < 0.5 ? [related, ({ span }) => span] : []) {
    const { names, anchors, valuesAt } = followers(row, index, ranked, mayMove);
    const followed = curveOf(valuesAt);
    if (inRange(followed) > inRange(curve) + 0.25) {
      [curve, near] = [followed, [...new Set([...near, ...anchors])]];
      element("others").textContent = `These inputs move with ${name}, as they do in the tested mixes: ${names.join(", ")}.`;
    }
  }
  const tests = near.map(({ at, distance }) => ({
    x: place(tested[at]), y: table.domain.measured[at], same: distance < 1e-9, title: `Row ${table.domain.rows[at]}`,
  }));
  const yours = given.map((value) => ({ x: place(value), y: found.predicted }));
  drawChart(element("chart"), { curve, tests, yours, levels, xLabel: label, yLabel: model.targetLabel });
}

// Where inputs depend on each other, one cannot change alone. In each stretch of its range the
// nearest tested mix is an anchor, and the dependent inputs change as they do between the anchors.
function followers(row, index, ranked, mayMove) {
  const { name, low, high } = model.inputs[index];
  const { inputs } = table.domain;
  const x = ({ at }) => inputs[index].tested[at];
  // The lowest and the highest value are stretches of their own.
  const stretch = (mix) => Math.ceil(ANCHORS * (x(mix) - low) / (high - low)) + (x(mix) === high);
  const anchors = [...new Map([...ranked].reverse().map((mix) => [stretch(mix), mix])).values()].sort((a, b) => x(a) - x(b));
  const valueOf = ({ tested, usual }, { at }) => tested[at] ?? usual;
  const between = (input, value) => {
    const next = anchors.findIndex((anchor) => x(anchor) >= value);
    if (next < 1) return valueOf(input, anchors.at(next));
    const [a, b] = anchors.slice(next - 1);
    return valueOf(input, a) + (valueOf(input, b) - valueOf(input, a)) * (value - x(a)) / (x(b) - x(a));
  };
  const moving = inputs.filter((input) => input.name !== name && mayMove(input)
    && anchors.some((anchor) => valueOf(input, anchor) !== valueOf(input, anchors[0])));
  const moved = (input, value) => {
    const [current, [least, most]] = [row[input.name], input.limits];
    const wanted = current + between(input, value) - between(input, row[name]);
    return Math.min(Math.max(wanted, Math.min(least, current)), Math.max(most, current));
  };
  const valuesAt = (value) => Object.fromEntries(moving.map((input) => [input.name, moved(input, value)]));
  return { names: moving.map((input) => input.name), anchors, valuesAt };
}

function steps(low, high, also) {
  const even = Array.from({ length: 81 }, (_, step) => Math.min(high, low + (high - low) * step / 80));
  return [...new Set([...even, ...also])].sort((a, b) => a - b);
}

function showTests(row) {
  const cell = (tag, text) => Object.assign(make(tag, text), { className: "n" });
  const names = ["", "Row", `Measured ${model.targetLabel}`, ...model.inputs.map(({ label }) => label)];
  const rows = byDistance(row).slice(0, NEAREST_TESTS).map(({ at }) => {
    const use = make("button", "Use");
    use.addEventListener("click", () => {
      fill(testedMix(at));
      element("soil").value = "";
      calculate();
    });
    const values = testedMix(at).map(([, value]) => (typeof value === "number" ? shortest(Number(value.toPrecision(6))) : value || "–"));
    return make("tr", ...[use, String(table.domain.rows[at]), rounded(table.domain.measured[at]), ...values].map((text) => cell("td", text)));
  });
  element("nearest").replaceChildren(make("thead", make("tr", ...names.map((name) => cell("th", name)))), make("tbody", ...rows));
}

const targets = [...new Set(models.map(({ target }) => target))];
if (targets.length) {
  ["target", "model", "soil", "along"].map(element).forEach(forgetOnLeaving);
  offer(element("target"), targets.map((target) => new Option(target)));
  element("target").addEventListener("change", showModels);
  element("model").addEventListener("change", showInputs);
  element("along").addEventListener("change", calculate);
  element("soil").addEventListener("change", () => {
    fill(soilsOf(model.group).get(element("soil").value) ?? []);
    calculate();
  });
  addEventListener("resize", calculate);
  showModels();
}
