"""A fitted Gaussian process as data, with its spread and its conditioning on further rows."""

import inspect
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from soilcli.expression.trees import packed
from soilcli.expression.walking import unpacked
from soilcli.models.gpr import forward, javascript
from soilcli.models.gpr.forward import (
    Feature,
    Kernel,
    Warp,
    coordinates,
    covariance,
    feature_values,
    filled,
    noise_of,
    own_variance,
    process_mean,
    same_labels,
    unwarped,
    warped,
)
from soilcli.models.predictor import GROUP, Columns, Predictor

_BATCH_ROWS = 200
_FEW_CENTRES = 1000
_EXPORTED: tuple[Any, ...] = (
    *(Warp, Feature, Kernel, warped, unwarped, feature_values, filled, coordinates),
    *(forward.distances, covariance, same_labels, process_mean, unpacked),
)
_PYTHON = """def {name}(rows):
    points = coordinates(feature_values(rows, {name}_features), {name}_features, {name}_precision)
    labels = rows.get({group!r}, np.full(len(points), ""))
    return unwarped(process_mean({name}_kernel, points, labels, *{name}_centres), {target!r})"""


class Centres(NamedTuple):
    """The training mixes, or a sample of them. A prediction sums its covariances with these."""

    points: np.ndarray
    labels: np.ndarray
    noise: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Process(Predictor):
    """It predicts the median, which is the mean of the warped target, unwarped."""

    kind = "gpr"
    features: tuple[Feature, ...]
    precision: np.ndarray
    """The inverse covariance of the features, from which gaps are filled."""
    complete: np.ndarray
    """For each feature, the share of the training mixes that have it."""
    target: Warp
    kernel: Kernel
    centres: Centres
    has_spread: bool = True
    """False for a process that a blend should take only the predictions of."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(feature.column for feature in self.features))

    @property
    def seconds_per_row(self) -> float:
        n_centres, n_coordinates = self.centres.points.shape
        return 2e-10 * n_centres * (n_coordinates + 110) + 1.5e-8 * n_coordinates

    @property
    def uses_groups(self) -> bool:
        return self.kernel.group_offset > 0

    @property
    def takes_gaps(self) -> bool:
        return True

    def predict(self, columns: Columns) -> np.ndarray:
        with np.errstate(all="ignore"):
            return unwarped(self._mean(self._points(columns), labels_of(columns)), self.target)

    def spread(self, columns: Columns) -> np.ndarray | None:
        return self.predict_with_spread(columns)[1] if self.has_spread else None

    def predict_with_spread(self, columns: Columns) -> tuple[np.ndarray, np.ndarray | None]:
        """The spread is half the width of the central 68 % of a new specimen's distribution."""
        if not self.has_spread:
            return self.predict(columns), None
        with np.errstate(all="ignore"):
            points, labels = self._points(columns), labels_of(columns)
            variance = own_variance(self.kernel, points) + noise_of(self.kernel, np.ones(1))
            mean, band = np.empty(len(points)), 1 + len(self._whitener) // 4
            for start in range(0, len(points), _BATCH_ROWS):
                rows = slice(start, start + _BATCH_ROWS)
                cross = self._covariance(points[rows], labels[rows])
                mean[rows] = cross @ self.centres.weights
                for first in range(0, len(self._whitener), band):
                    # The rest of these rows of the whitener is zero.
                    part = self._whitener[first : first + band, : first + band]
                    whitened = cross[:, : first + band] @ part.T
                    variance[rows] -= np.einsum("ij,ij->i", whitened, whitened)
            doubt = filled(feature_values(columns, self.features), self.precision)[1]
            deviation = np.sqrt(np.maximum(variance, 0) + doubt @ self.gap_effects)
            high, low = (unwarped(mean + side * deviation, self.target) for side in (1, -1))
            return unwarped(mean, self.target), (high - low) / 2

    def with_rows(self, columns: Columns, measured: np.ndarray) -> Self:
        """Return the process given these rows too. Its kernel and warps stay as they are."""
        old, kernel = self.centres, self.kernel
        points, labels = self._points(columns), labels_of(columns)
        # Replicates share the noise of their mix, so they enter as their mean.
        keys = np.c_[points, np.unique(labels, return_inverse=True)[1]]
        _, first, owner = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        points, labels, counts = points[first], labels[first], np.bincount(owner)
        y = np.bincount(owner, warped(np.asarray(measured, float), self.target)) / counts

        noise = noise_of(kernel, counts)
        whitened = self._whitener @ self._covariance(points, labels).T
        unexplained = own_covariance(kernel, points, labels, noise) - whitened.T @ whitened
        added = np.linalg.solve(unexplained, y - self._mean(points, labels))
        weights = np.r_[old.weights - self._whitener.T @ (whitened @ added), added]
        centres = np.r_[old.points, points], np.r_[old.labels, labels], np.r_[old.noise, noise]
        return replace(self, centres=Centres(*centres, weights))

    @property
    def gap_effects(self) -> np.ndarray:
        """The target's variance for each unit of variance in a filled feature.

        Gaps in the training rows are already part of the noise, so their share is left out.
        """
        kernel = self.kernel
        smooth = 3 * (kernel.smooth + kernel.group_smooth) * kernel.smooth_rates**2
        effects = kernel.slopes + smooth + kernel.rough * kernel.rough_rates**2
        return self.complete * np.minimum(effects[: len(self.features)], 1.0)

    def _points(self, columns: Columns) -> np.ndarray:
        return coordinates(feature_values(columns, self.features), self.features, self.precision)

    def _mean(self, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
        at, at_labels, _, weights = self.centres
        return process_mean(self.kernel, points, labels, at, at_labels, weights)

    def _covariance(self, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
        same_group = same_labels(labels, self.centres.labels)
        return covariance(self.kernel, points, self.centres.points, same_group)

    @cached_property
    def _whitener(self) -> np.ndarray:
        """The inverse of the Cholesky factor of the centres' covariance. It is too big to store."""
        points, labels, noise, _ = self.centres
        matrix = own_covariance(self.kernel, points, labels, noise)
        if len(matrix) <= _FEW_CENTRES:
            return np.tril(np.linalg.inv(np.linalg.cholesky(matrix)))
        from scipy.linalg import cholesky, lapack  # Slow to import, but it works in place.

        return lapack.dtrtri(cholesky(matrix.T, overwrite_a=True), overwrite_c=True)[0].T

    def to_data(self) -> Any:
        points, labels, noise, weights = self.centres
        arrays = {"points": points, "noise": noise, "weights": weights, "precision": self.precision}
        return {
            "features": [
                [name, level, list(warp), flag] for name, level, warp, flag in self.features
            ],
            "complete": self.complete.tolist(),
            "target": list(self.target),
            "kernel": {name: np.asarray(v).tolist() for name, v in self.kernel._asdict().items()},
            "labels": labels.tolist(),
            "has_spread": self.has_spread,
            **{name: packed(array) for name, array in arrays.items()},
        }

    @classmethod
    def from_data(cls, data: Any) -> Self:
        features = tuple(Feature(c, level, Warp(*w), f) for c, level, w, f in data["features"])
        numbers: dict[str, Any] = {
            name: np.array(v) if isinstance(v, list) else v for name, v in data["kernel"].items()
        }
        kernel, labels = Kernel(**numbers), np.array(data["labels"], dtype=str)
        points = unpacked(*data["points"]).reshape(len(labels), len(kernel.slopes))
        centres = Centres(points, labels, unpacked(*data["noise"]), unpacked(*data["weights"]))
        precision = unpacked(*data["precision"]).reshape(len(features), len(features))
        target, complete = Warp(*data["target"]), np.array(data["complete"])
        return cls(features, precision, complete, target, kernel, centres, data["has_spread"])

    def to_python(self, name: str) -> list[str]:
        points, labels, _, weights = self.centres
        features = "".join(f"    {feature!r},\n" for feature in self.features)
        kernel = ", ".join(
            _source(v) if isinstance(v, np.ndarray) else repr(v) for v in self.kernel
        )
        return [
            _PYTHON.format(name=name, group=GROUP, target=self.target),
            "from base64 import b64decode",
            "from collections.abc import Mapping",
            "from collections.abc import Sequence",
            "from typing import NamedTuple",
            *map(inspect.getsource, _EXPORTED),
            f"{name}_features = [\n{features}]",
            f"{name}_precision = {_source(self.precision)}",
            f"{name}_kernel = Kernel({kernel})",
            f"{name}_centres = {_source(points)}, np.array({labels.tolist()}), {_source(weights)}",
        ]

    def to_javascript(self) -> str:
        return javascript.prediction(self)

    def spread_to_javascript(self) -> str | None:
        return javascript.spread(self) if self.has_spread else None


def labels_of(columns: Columns) -> np.ndarray:
    """Return each row's group, or "" for none."""
    blank = np.full(len(next(iter(columns.values()))), "")
    return np.asarray(columns.get(GROUP, blank)).astype(str)


def own_covariance(
    kernel: Kernel, points: np.ndarray, labels: np.ndarray, noise: np.ndarray
) -> np.ndarray:
    """Return the covariance of rows among themselves, made in bands to take little memory."""
    matrix = np.empty((len(points), len(points)))
    for start in range(0, len(points), _BATCH_ROWS):
        rows = slice(start, start + _BATCH_ROWS)
        matrix[rows] = covariance(kernel, points[rows], points, same_labels(labels[rows], labels))
    np.fill_diagonal(matrix, own_variance(kernel, points) + noise)
    return matrix


def _source(array: np.ndarray) -> str:
    return f"unpacked{(*packed(array),)!r}.reshape({array.shape})"
