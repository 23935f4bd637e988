// The test of whether a mix is in range: the twin of `Domain.judge` in models/domain.py.
// `domain` comes from `domain_data` in report/calculator.py. A row holds a value by input name.
const isGap = (value) => value === undefined || value === null || value === "" || Number.isNaN(value);

function isOutside({ limits, pooled }, value) {
  return !isGap(value) && (limits ? value < limits[0] || value > limits[1] : pooled.includes(value));
}

// Returns the reason, which is "" for a mix in range, and the nearest tested mix with its distance.
function judge(domain, row) {
  const squares = domain.rows.map(() => 0);
  let toLevels = 0; // The way to each input's nearest tested value, which is free.
  for (const { name, limits, span, tested, usual } of domain.inputs) {
    if (isGap(row[name]) || (limits && !span)) continue;
    const apart = tested.map((value) => (isGap(value) ? usual : value))
      .map((value) => (limits ? ((row[name] - value) / span) ** 2 : Number(row[name] !== value)));
    apart.forEach((square, at) => { squares[at] += square; });
    if (limits) toLevels += Math.min(...apart);
  }
  const least = squares.length ? Math.min(...squares) : 0;
  const distance = Math.sqrt(least);
  const far = Math.sqrt(Math.max(least - toLevels, 0)) > domain.radius;
  const reason = inputReason(domain, row) || (distance > domain.sameMix && relationReason(domain, row))
    || (far ? domain.far : "");
  return { reason, nearest: squares.findIndex((square) => square <= least + 1e-13), distance };
}

function inputReason(domain, row) {
  for (const input of domain.inputs) {
    if (input.required && isGap(row[input.name])) return `${input.name} is missing`;
    if (isOutside(input, row[input.name])) return input.reason;
  }
  return domain.neverTogether.find(([first, second]) => row[first] > 0 && row[second] > 0)?.[2] ?? "";
}

function relationReason(domain, row) {
  let worst = { reason: "", deviation: 1 };
  for (const { weights, low, high, reason } of domain.relations) {
    let total = -(low + high) / 2;
    let free = 0;
    for (const [name, weight] of weights) {
      const [least, most] = domain.inputs.find((input) => input.name === name).limits;
      total += weight * (isGap(row[name]) ? (least + most) / 2 : row[name]);
      if (isGap(row[name])) free += Math.abs(weight) * (most - least) / 2;
    }
    const deviation = (Math.abs(total) - free) / ((high - low) / 2);
    if (deviation > worst.deviation * 1.000001) worst = { reason, deviation };
  }
  return worst.reason;
}
