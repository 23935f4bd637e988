"use strict";
{% include "domain.js" %}
{% include "interval.js" %}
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
    // A field of type "number" would drop a decimal comma, and change under the mouse wheel.
    // A phone's decimal keyboard may lack the minus sign.
    const inputMode = input.low < 0 ? "text" : "decimal";
    Object.assign(field, { type: "text", inputMode, value: typed.get(input.name) ?? usual });
  }
  forgetOnLeaving(field);
  field.addEventListener("input", () => {
    typed.set(input.name, field.value);
    calculate();
  });
  const range = document.createElement("small");
  range.textContent = input.levels ? `${input.levels.length} levels` : input.range;
  document.createElement("label").append(input.label, field, range);
  return field;
}

// After Back or Reload, a browser would refill the field without an event, beside another answer.
function forgetOnLeaving(field) {
  field.setAttribute("autocomplete", "off");
}

function calculate() {
  const model = models[chosen()];
  const row = Object.create(null);
  const problems = [];
  model.inputs.forEach((input, index) => {
    const text = fields[index].value;
    const { value, problem } = input.levels ? { value: text } : readNumber(input.name, text);
    row[input.name] = value;
    fields[index].classList.toggle("outside", isOutside(model.domain.inputs[index], value));
    if (problem) problems.push(problem);
  });
  if (problems.length) return showAnswer(model, NaN, [NaN, NaN], problems.join(" "));
  const predicted = functions[chosen()](row);
  const warnings = [];
  if (!Number.isFinite(predicted)) warnings.push("The model is undefined at these inputs.");
  const { reason, nearest, distance } = judge(model.domain, row);
  if (reason) warnings.push(`Outside the range that the model was fitted on: ${reason}.`, nearestMix(model, nearest));
  const spread = functions[chosen()].spread?.(row);
  const ends = bounds(model.interval, model.domain, row, predicted, distance, spread);
  showAnswer(model, predicted, ends, warnings.join(" "));
}

function nearestMix({ domain, target }, at) {
  const values = domain.inputs.filter(({ tested }) => !isGap(tested[at])).map(({ name, tested }) =>
    `${name} = ${typeof tested[at] === "string" ? tested[at] : Number(tested[at].toPrecision(6))}`);
  return `The nearest tested mix is row ${domain.rows[at]}: ${values.join(", ")}, with ${target} = ${rounded(domain.measured[at])}.`;
}

function showAnswer(model, predicted, [lower, upper], warning) {
  const known = Number.isFinite(predicted);
  element("predicted").textContent = `${model.target} = ${known ? `${rounded(predicted)} ${model.unit}` : "–"}`;
  element("interval").textContent = !known ? "" : !model.interval
    ? "This model has no prediction interval."
    : `${Number((100 * model.interval.level).toFixed(4))} % prediction interval: ` +
      `${rounded(lower)} to ${rounded(upper)} ${model.unit}`;
  Object.assign(element("predicted").dataset, { predicted, lower, upper });
  Object.assign(element("warning"), { textContent: warning, hidden: !warning });
}

const targets = [...new Set(models.map((model) => model.target))];
if (targets.length) {
  [element("target"), element("model")].forEach(forgetOnLeaving);
  element("target").append(...targets.map((target) => new Option(target)));
  element("target").addEventListener("change", showModels);
  element("model").addEventListener("change", showInputs);
  showModels();
}
