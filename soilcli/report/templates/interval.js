// A row's prediction interval: the twin of models/interval.py. It needs domain.js.
// `interval` is as in model.json. `distance` comes from `judge`, and `spread` from the model's own
// function, if it has one. row[""] may name the row's group; without it the group is a new one.
function bounds(interval, domain, row, predicted, distance, spread) {
  if (!interval) return [NaN, NaN];
  const signs = {
    size: Math.abs(predicted),
    distance,
    gaps: Number(domain.inputs.some(({ name }) => isGap(row[name]))),
    spread: interval.log ? spread / predicted : spread,
  };
  const calibrated = ({ margin, factors }) => factors.reduce(
    (product, { sign, power, typical, offset, least }) =>
      product * (Math.hypot(Math.max(signs[sign], least), offset) / typical) ** power,
    margin);
  let margin = calibrated(interval);
  if (interval.known) {
    const known = calibrated(interval.known);
    margin = interval.groups.includes(row[""]) ? known : Math.max(margin, known);
  }
  const unseen = interval.effects.map((effect) => unseenError(effect, domain, row[effect.name]));
  margin = Math.hypot(margin, ...unseen.map((error) => interval.normalMultiple * error));
  return [-margin, margin].map((error) => moved(interval, predicted, error));
}

function unseenError({ name, if_missing, starts, slopes }, domain, value) {
  if (isGap(value)) return if_missing;
  if (!slopes.length) return 0;
  const { tested, usual } = domain.inputs.find((input) => input.name === name);
  const way = Math.min(...tested.map((level) => Math.abs(value - (level ?? usual))));
  return slopes[starts.slice(1).filter((start) => start <= value).length] * way;
}

function moved({ log, shift }, predicted, error) {
  if (log) return predicted * Math.exp(error);
  if (shift === null) return predicted + error;
  const centre = Math.max(predicted, 0);
  const step = Math.max(error, -2 * (centre + shift));
  return Math.max(centre + step + step ** 2 / (4 * (centre + shift)), 0);
}
