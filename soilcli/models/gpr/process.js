({ group, features, precision, gap_effects, target, kernel, specimen, points, labels, noise, weights }) => {
  const warped = (x, [shift, unit, power, lowest, mean, deviation]) => {
    const relative = (x + shift) / unit, curved = Math.max(relative, lowest);
    const value = power ? Math.expm1(power * Math.log(curved)) / power : Math.log(curved);
    return (value + (relative - curved) * lowest ** (power - 1) - mean) / deviation;
  };
  const unwarped = (z, [shift, unit, power, lowest, mean, deviation]) => {
    const value = z * deviation + mean;
    const curved = Math.max(value, power ? (lowest ** power - 1) / power : Math.log(lowest));
    const relative = Math.exp(power ? Math.log1p(power * curved) / power : curved);
    return (relative + (value - curved) * lowest ** (1 - power)) * unit - shift;
  };
  const dot = (a, b, n = a.length) => {
    let sum = 0;
    for (let i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
  };
  // Solve the first rows of a lower triangular system.
  const whitened = (factor, b) => {
    const x = new Float64Array(b.length);
    factor.forEach((row, i) => { x[i] = (b[i] - dot(row, x, i)) / row[i]; });
    return x;
  };
  const cholesky = (n, entry) => {
    const factor = [];
    for (let i = 0; i < n; i++) {
      const row = whitened(factor, Array.from({ length: i + 1 }, (_, j) => entry(i, j)));
      row[i] = Math.sqrt(entry(i, i) - dot(row, row, i));
      factor.push(row);
    }
    return factor;
  };
  const located = (row) => {
    const values = features.map(([name, level, warp]) => {
      const x = row[name] ?? "";
      return x === "" ? NaN : warped(level === null ? x : Number(x === level), warp);
    });
    const lacking = values.flatMap((value, j) => (Number.isNaN(value) ? [j] : []));
    const point = values.map((value) => value || 0);
    const factor = cholesky(lacking.length, (i, j) => precision[lacking[i]][lacking[j]]);
    const pull = whitened(factor, lacking.map((j) => dot(precision[j], point)));
    let doubt = 0;
    for (const j of lacking) {
      const unit = whitened(factor, lacking.map((k) => Number(k === j)));
      point[j] = -dot(unit, pull);
      doubt += gap_effects[j] * dot(unit, unit);
    }
    const flags = features.flatMap((feature, j) => (feature[3] ? [Number(lacking.includes(j))] : []));
    return [point.concat(flags), doubt];
  };
  const covariance = (a, b, sameGroup) => {
    let trend = 0, far = 1e-6, roughFar = 1e-6;
    for (let j = 0; j < a.length; j++) {
      trend += kernel.slopes[j] * a[j] * b[j];
      far += 3 * (kernel.smooth_rates[j] * (a[j] - b[j])) ** 2;
      roughFar += (kernel.rough_rates[j] * (a[j] - b[j])) ** 2;
    }
    const smooth = (1 + Math.sqrt(far)) * Math.exp(-Math.sqrt(far));
    const ofGroup = kernel.group_offset + kernel.group_trend * trend + kernel.group_smooth * smooth;
    const rough = kernel.rough * Math.exp(-Math.sqrt(roughFar));
    return 1 + trend + kernel.smooth * smooth + rough + (sameGroup ? ofGroup : 0);
  };
  const same = (label, i) => label !== "" && label === labels[i];
  const cross = (point, row) => points.map((at, i) => covariance(point, at, same(row[group] ?? "", i)));
  let factor = null;
  return {
    predict: (row) => unwarped(dot(cross(located(row)[0], row), weights), target),
    spread: (row) => {
      factor ??= cholesky(points.length, (i, j) =>
        covariance(points[i], points[j], i === j || same(labels[i], j)) + (i === j ? noise[i] : 0));
      const [point, doubt] = located(row), near = cross(point, row), seen = whitened(factor, near);
      const variance = covariance(point, point, true) + specimen - dot(seen, seen);
      const mean = dot(near, weights), deviation = Math.sqrt(Math.max(variance, 0) + doubt);
      return (unwarped(mean + deviation, target) - unwarped(mean - deviation, target)) / 2;
    },
  };
}
