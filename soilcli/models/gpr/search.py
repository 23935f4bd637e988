"""The search for the most probable kernel and input warps, given the rows and the priors."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from soilcli.models.gpr.features import feature_precision, standardised
from soilcli.models.gpr.forward import (
    JITTER,
    Feature,
    Kernel,
    coordinates,
    feature_values,
    same_labels,
)
from soilcli.models.gpr.likelihood import likelihood
from soilcli.models.gpr.mixes import MergedReplicates, Specimens

MAX_SEARCH_ROWS = 2400
BLOCK_ROWS = 250
"""A larger table is cut into blocks of near rows, which the search takes as independent."""

_REACH = 8.0  # The furthest that a logarithm may go from its prior mean.
_POWER_REACH = 4.0  # In standard deviations of the prior.


@dataclass(frozen=True)
class Prior:
    """The medians of the log-normal priors, for a standardised target and standardised inputs."""

    length: float = 3.3
    """Of the smooth term, as a multiple of the root of the number of coordinates."""
    rough_length: float = 0.75
    trend: float = 0.14
    """The variance of the whole trend."""
    rough: float = 0.08
    warp_deviation: float | None = 0.5
    """The standard deviation of each input's power about its start. None leaves inputs straight."""

    def logarithms(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the means and standard deviations, in the order of a kernel's fields."""
        size = max(n, 1)
        medians_and_deviations = [
            *[(self.trend / size, 1.0)] * n,
            *[(1 / (self.length * size**0.5), 1.0)] * n,
            *[(1 / (self.rough_length * size**0.5), 1.0)] * n,
            (1.0, 1.5),  # smooth
            (self.rough, 1.5),
            (0.14, 1.5),  # group_offset
            (0.1, 1.5),  # group_trend
            (0.14, 1.5),  # group_smooth
            (0.01, 2.0),  # mix_noise
            (0.03, 2.0),  # specimen_noise
        ]
        medians, deviations = np.transpose(medians_and_deviations)
        return np.log(medians), deviations


class Objective:
    """The negative log posterior, of a vector that is 0 at the priors' medians.

    The vector holds the logarithms of the kernel's numbers, one more that scales all slopes
    together, and the powers of the inputs that are never negative.
    """

    def __init__(
        self,
        mixes: MergedReplicates,
        features: list[Feature],
        prior: Prior,
        rng: np.random.Generator,
    ) -> None:
        n_mixes = len(mixes.rows.y)
        rows = mixes.rows.take(np.sort(rng.permutation(n_mixes)[:MAX_SEARCH_ROWS]))
        share = len(rows.y) / n_mixes
        self._scatter, self._n_replicates = share * mixes.scatter, share * mixes.n_replicates
        self._rows, self._features = rows, features
        self._power_deviation = prior.warp_deviation or 0.0

        values = feature_values(rows.columns, features)
        self._points = coordinates(values, features, feature_precision(rows.columns, features))
        self._grouped = bool((mixes.rows.labels != "").any())
        self._blocks = [
            (block, np.nonzero(same_labels(rows.labels[block], rows.labels[block])))
            for block in _blocks(self._points, np.arange(len(rows.y)))
        ]
        self._curved = [j for j, feature in enumerate(features) if _may_curve(feature, rows)]
        self._logs = np.empty((len(rows.y), len(self._curved)))
        for k, j in enumerate(self._curved):
            name, _, warp, _ = features[j]
            self._logs[:, k] = np.log(
                np.maximum((rows.columns[name] + warp.shift) / warp.unit, warp.lowest)
            )
        self._known = ~np.isnan(self._logs)
        self._logs[~self._known] = 0.0
        self._powers = np.array([features[j].warp.power for j in self._curved])

        self._means, deviations = prior.logarithms(self._points.shape[1])
        self._deviations = np.r_[deviations, 1.5, np.ones(len(self._curved))]
        self.reach = np.r_[np.full(len(deviations) + 1, _REACH), [_POWER_REACH] * len(self._curved)]

    def kernel(self, vector: np.ndarray) -> Kernel:
        n, end = self._points.shape[1], len(self._means)
        numbers = np.exp(self._means + vector[:end])
        slopes, smooth_rates, rough_rates = numbers[: 3 * n].reshape(3, n)
        variances = numbers[3 * n :].tolist()
        kernel = Kernel(slopes * np.exp(vector[end]), smooth_rates, rough_rates, *variances)
        if self._grouped:
            return kernel
        return kernel._replace(group_offset=0.0, group_trend=0.0, group_smooth=0.0)

    def features(self, vector: np.ndarray) -> list[Feature]:
        features = list(self._features)
        for j, power in zip(self._curved, self._powers_at(vector).tolist(), strict=True):
            warp, x = features[j].warp._replace(power=power), self._rows.columns[features[j].column]
            features[j] = features[j]._replace(warp=standardised(warp, x))
        return features

    def __call__(self, vector: np.ndarray) -> tuple[float, np.ndarray]:
        kernel, rows = self.kernel(vector), self._rows
        points, by_power = self._points_at(self._powers_at(vector))
        noise = kernel.specimen_noise + JITTER
        cost = (self._scatter / noise + self._n_replicates * np.log(noise)) / 2
        by_kernel, by_points = np.zeros(len(self._means)), np.empty(points.shape)
        by_kernel[-1] = (self._n_replicates - self._scatter / noise) / 2 * (1 - JITTER / noise)
        for block, pairs in self._blocks:
            try:
                found = likelihood(kernel, points[block], rows.y[block], rows.counts[block], pairs)
            except np.linalg.LinAlgError:  # A trial step was too long, and the search steps back.
                return 1e12, np.zeros(len(vector))
            cost += found.cost
            by_kernel += np.hstack(found.by_kernel)
            by_points[block] = found.by_points
        by_powers = (by_points[:, self._curved] * by_power).sum(axis=0) * self._power_deviation
        gradient = np.r_[by_kernel, by_kernel[: points.shape[1]].sum(), by_powers]
        unusual = vector / self._deviations
        return cost + unusual @ unusual / 2, gradient + unusual / self._deviations

    def _powers_at(self, vector: np.ndarray) -> np.ndarray:
        return self._powers + self._power_deviation * vector[len(self._means) + 1 :]

    def _points_at(self, powers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the points, and the curved coordinates' derivatives. A filled gap stays put."""
        powers = np.where(np.abs(powers) < 1e-6, 1e-6, powers)
        rise = np.expm1(powers * self._logs)
        values = rise / powers
        slopes = (self._logs * (rise + 1) - values) / powers
        shares = self._known / self._known.sum(axis=0)
        values, slopes = ((v - (shares * v).sum(axis=0)) * self._known for v in (values, slopes))
        deviations = np.sqrt((shares * values**2).sum(axis=0))
        values, slopes = values / deviations, slopes / deviations
        points = self._points.copy()
        points[:, self._curved] = np.where(self._known, values, points[:, self._curved])
        return points, slopes - values * (shares * values * slopes).sum(axis=0)


def most_probable(objective: Objective, max_steps: int) -> tuple[np.ndarray, int]:
    """Return the best vector that L-BFGS finds, and how many it tried."""
    found = minimize(
        objective,
        np.zeros(len(objective.reach)),
        jac=True,
        method="L-BFGS-B",
        bounds=np.c_[-objective.reach, objective.reach],
        options={"maxfun": max_steps, "ftol": 1e-4, "maxcor": 20},
    )
    return found.x, found.nfev


def _may_curve(feature: Feature, rows: Specimens) -> bool:
    """A power needs an input that is never negative, and shows only on three distinct values."""
    if feature.warp.lowest == 1:  # Its warp is a straight line.
        return False
    x = rows.columns[feature.column]
    levels = np.unique(x[~np.isnan(x)])
    return len(levels) > 2 and levels[-1] > 1.001 * levels[0]


def _blocks(points: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Cut the rows across their widest direction, into as few equal blocks as will do."""
    if (count := -(-len(rows) // BLOCK_ROWS)) == 1:
        return [rows]
    centred = points[rows] - points[rows].mean(axis=0)
    widest = np.linalg.eigh(centred.T @ centred)[1][:, -1:].sum(axis=1)
    ordered = rows[np.argsort(centred @ widest, kind="stable")]
    halves = np.split(ordered, [len(rows) * (count // 2) // count])
    return [block for half in halves for block in _blocks(points, half)]
