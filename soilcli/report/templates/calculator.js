"use strict";
const functions = [
{% for source in functions %}
{{ source | safe }},
{% endfor %}
];
const element = (id) => document.getElementById(id);
const models = JSON.parse(element("stored").textContent);
const typed = new Map(); // What the reader typed outlasts a change of model.
let fields = [];

const chosen = () => Number(element("model").value);
const rounded = (value) => {
  const size = Math.abs(value);
  if (size >= 1e6 || (size < 1e-4 && size > 0)) return value.toExponential(3);
  return size >= 1000 ? value.toFixed(0) : value.toPrecision(4);
};

function showModels() {
  const target = targets[element("target").selectedIndex];
  const options = models.map((model, index) => new Option(model.label, index));
  element("model").replaceChildren(...options.filter((_, index) => models[index].target === target));
  showInputs();
}

function showInputs() {
  fields = models[chosen()].inputs.map(fieldFor);
  element("inputs").replaceChildren(...fields.map((field) => field.parentNode));
  calculate();
}

function fieldFor(input) {
  const field = document.createElement(input.levels ? "select" : "input");
  if (input.levels) {
    field.append(...input.levels.map((level) => new Option(level, level)));
    field.value = input.levels.includes(typed.get(input.name)) ? typed.get(input.name) : input.typical;
  } else {
    const usual = Math.min(Math.max(Number(input.typical.toPrecision(4)), input.low), input.high);
    Object.assign(field, { type: "number", step: "any", value: typed.get(input.name) ?? usual });
  }
  field.addEventListener("input", () => {
    typed.set(input.name, field.value);
    calculate();
  });
  const range = document.createElement("small");
  range.textContent = input.levels ? `${input.levels.length} levels` : input.range;
  document.createElement("label").append(input.label, field, range);
  return field;
}

function calculate() {
  const model = models[chosen()];
  const row = Object.create(null);
  const missing = [];
  const outside = [];
  model.inputs.forEach((input, index) => {
    const value = (row[input.name] = input.levels ? fields[index].value : fields[index].valueAsNumber);
    const beyond = input.levels ? input.pooled.includes(value) : value < input.low || value > input.high;
    fields[index].classList.toggle("outside", beyond);
    if (beyond) outside.push(`${input.name} (${input.levels ? `too few rows of ${value}` : input.range})`);
    if (Number.isNaN(value)) missing.push(input.name);
  });
  if (missing.length) return showAnswer(model, NaN, `Type a number for ${missing.join(", ")}.`);
  const predicted = functions[chosen()](row);
  const warnings = [];
  if (!Number.isFinite(predicted)) warnings.push("The model is undefined at these inputs.");
  if (outside.length) warnings.push(`Outside the range that the model was fitted on: ${outside.join(", ")}.`);
  showAnswer(model, predicted, warnings.join(" "));
}

function showAnswer(model, predicted, warning) {
  const known = Number.isFinite(predicted);
  const [lower, upper] = bounds(model.interval, predicted);
  element("predicted").textContent = `${model.target} = ${known ? `${rounded(predicted)} ${model.unit}` : "–"}`;
  element("interval").textContent = !known ? "" : !model.interval
    ? "This model has no prediction interval."
    : `${Number((100 * model.interval.level).toFixed(4))} % prediction interval: ` +
      `${rounded(lower)} to ${rounded(upper)} ${model.unit}`;
  Object.assign(element("predicted").dataset, { predicted, lower, upper });
  Object.assign(element("warning"), { textContent: warning, hidden: !warning });
}

function bounds(interval, predicted) {
  if (!interval) return [NaN, NaN];
  const { margin, log } = interval;
  return [-margin, margin].map((step) => (log ? predicted * Math.exp(step) : predicted + step));
}

const targets = [...new Set(models.map((model) => model.target))];
if (targets.length) {
  element("target").append(...targets.map((target) => new Option(target)));
  element("target").addEventListener("change", showModels);
  element("model").addEventListener("change", showInputs);
  showModels();
}
