"""What a few tests say about a model's error on their soil.

The error is taken as a Gaussian process: a part that the soil's rows share, plus each specimen's
own scatter. A few tests cannot fix the size and shape of those parts, so a grid of guesses is
averaged, each by its prior and by how well it explains the tests.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from soilcli.models.interval import Interval
from soilcli.models.predictor import GROUP, Columns
from soilcli.tabular.gaps import is_missing, is_text


class _Shape(NamedTuple):
    """One way in which the rows of a soil can share their error."""

    prior: float
    everywhere: float
    """The share that all of its mixes have in common. The rest fades with their distance."""
    power: float
    """How it grows with the prediction, relative to the scatter, which grows as the root."""


_SHAPES = (_Shape(0.7, 0.2, 0.0), _Shape(0.15, 0.9, 0.5), _Shape(0.15, 0.9, -0.5))
_FADING_DISTANCE = 0.15
_SIZES = {0.6: 0.2, 1.0: 0.5, 1.6: 0.22, 3.0: 0.05, 6.0: 0.015, 15.0: 0.01, 40.0: 0.005}
"""The whole error as a multiple of what the interval expects, each with its prior."""
_USUAL_SIZE = 1.6  # A larger error than this is the soil's, and not the specimen's.
_SHARES = (0.05, 0.5, 0.75, 0.9, 0.97)
"""The soil's share of the variance. The priors of these follow."""
_ON_A_NEW_SOIL = (0.2, 0.25, 0.25, 0.2, 0.1)
_ON_A_NEW_MIX = (0.6, 0.15, 0.1, 0.1, 0.05)
_USUAL_FADING = 0.4  # What is left of the fading part between two mixes of a soil.
_CORRELATION_SD = 0.2  # How far a soil may differ from the correlation that the table's soils had.
_BLOCK = 200_000  # Rows are compared with the tests in blocks of so many pairs.


@dataclass(frozen=True, eq=False)
class _Tests:
    columns: Columns
    predicted: np.ndarray
    spans: Mapping[str, float]
    interval: Interval

    def sizes(self, predicted: np.ndarray) -> np.ndarray:
        """Return each prediction over the tests' mean one, or 1 where errors do not follow it."""
        if (shift := self.interval.shift) is None:
            return np.ones(len(predicted))
        return (np.maximum(predicted, 0) + shift) / (np.maximum(self.predicted, 0).mean() + shift)

    def correlations(self, columns: Columns, predicted: np.ndarray) -> Iterator[np.ndarray]:
        """Yield (n_rows, n_tests) for each shape. It is 0 between different soils."""
        squares = np.zeros((len(predicted), len(self.predicted)))
        for name, tested in self.columns.items():
            values = columns[name][:, None]
            if name in self.spans:
                squares += np.nan_to_num((values - tested) / self.spans[name]) ** 2
            elif name != GROUP and is_text(tested):
                squares += (values != tested) & ~is_missing(values) & ~is_missing(tested)
        fading = np.exp(-np.sqrt(squares) / _FADING_DISTANCE)
        same_soil = columns[GROUP][:, None] == self.columns[GROUP]
        sizes = np.outer(self.sizes(predicted), self.sizes(self.predicted))
        for _, everywhere, power in _SHAPES:
            yield same_soil * sizes**power * (everywhere + (1 - everywhere) * fading)


@dataclass(frozen=True, eq=False)
class SoilError:
    """Variances are relative to what the interval expects. Lists hold one item for each shape."""

    tests: _Tests
    weights: list[np.ndarray]
    explained: list[np.ndarray]
    """Matrices whose product with a row's correlations, squared, is the variance that is gone."""
    shared: np.ndarray
    scatter: float
    surprise: float
    """The probability that the error is far larger than the interval expects."""

    @classmethod
    def of(
        cls,
        columns: Columns,
        predicted: np.ndarray,
        measured: np.ndarray,
        deviations: np.ndarray,
        interval: Interval,
        spans: Mapping[str, float],
        new_soil: bool,
    ) -> Self:
        """`deviations` are the standard deviations that the interval expects of the tests' errors.

        `new_soil` says that it expects them of a new soil, and not only of a new mix.
        """
        tests = _Tests(columns, predicted, spans, interval)
        roots = np.sqrt(tests.sizes(predicted))
        errors = interval.errors(predicted, measured) / roots
        expected = float(np.sqrt(np.mean((deviations / roots) ** 2)))
        # Tests far beyond the largest guess set the unit, and the interval widens with it.
        unit = max(expected, np.abs(errors).max() / max(_SIZES)) or 1.0
        widening = unit / (expected or unit)
        shares = zip(_SHARES, _ON_A_NEW_SOIL if new_soil else _ON_A_NEW_MIX, strict=True)
        guesses = [(*size, *share) for size, share in product(_SIZES.items(), shares)]
        size, size_prior, share, share_prior = np.array(guesses).T[:, :, None]
        scatter = (1 - share) * np.minimum(size, _USUAL_SIZE) ** 2
        shared = size**2 - scatter

        # In the eigenvectors of the correlations, each guess's covariance is diagonal.
        bases = [np.linalg.eigh(matrix) for matrix in tests.correlations(columns, predicted)]
        variances = np.array([shared * np.maximum(values, 0) + scatter for values, _ in bases])
        rotated = np.array([errors @ vectors for _, vectors in bases])[:, None, :]
        costs = (np.log(variances) + (rotated / unit) ** 2 / variances).sum(axis=2, keepdims=True)
        priors, everywhere, _ = np.array(_SHAPES).T[:, :, None, None]
        if new_soil and interval.correlation is not None:
            correlation = share * (everywhere + (1 - everywhere) * _USUAL_FADING)
            priors = priors * np.exp(
                -(((correlation - interval.correlation) / _CORRELATION_SD) ** 2) / 2
            )
        chances = priors * size_prior * share_prior * np.exp((costs.min() - costs) / 2)
        chances /= chances.sum()
        weights = (chances * shared * rotated / variances).sum(axis=1)
        gains = np.sqrt((chances * shared**2 / variances).sum(axis=1))
        return cls(
            tests,
            [vectors @ of_shape for (_, vectors), of_shape in zip(bases, weights, strict=True)],
            [widening * vectors * gain for (_, vectors), gain in zip(bases, gains, strict=True)],
            widening**2 * (chances * shared).sum(axis=(1, 2)),
            float(widening**2 * (chances * scatter).sum()),
            float((chances * (size > _USUAL_SIZE)).sum()),
        )

    def applies_to(self, columns: Columns) -> np.ndarray:
        return np.isin(columns[GROUP], self.tests.columns[GROUP])

    def expected(self, columns: Columns, predicted: np.ndarray) -> np.ndarray:
        """Return each row's expected error, on the scale of `Interval.errors`."""
        errors = np.zeros(len(predicted))
        for rows, correlations in self._blocks(columns, predicted):
            errors[rows] = sum(c @ w for c, w in zip(correlations, self.weights, strict=True))
        return errors * np.sqrt(self.tests.sizes(predicted))

    def remaining(self, columns: Columns, predicted: np.ndarray) -> np.ndarray:
        """Return each row's standard deviation given the tests, over that without them."""
        sizes, powers = self.tests.sizes(predicted), np.array([shape.power for shape in _SHAPES])
        variances = sizes[:, None] ** (2 * powers) @ self.shared
        for rows, correlations in self._blocks(columns, predicted):
            for correlation, explained in zip(correlations, self.explained, strict=True):
                variances[rows] -= ((correlation @ explained) ** 2).sum(axis=1)
        deviations = np.sqrt(np.maximum(variances, 0) + self.scatter)
        return np.where(self.applies_to(columns), deviations, 1.0)

    def _blocks(
        self, columns: Columns, predicted: np.ndarray
    ) -> Iterator[tuple[slice, list[np.ndarray]]]:
        step = max(1, _BLOCK // len(self.tests.predicted))
        for start in range(0, len(predicted), step):
            rows = slice(start, start + step)
            block = {name: column[rows] for name, column in columns.items()}
            with np.errstate(all="ignore"):
                correlations = list(self.tests.correlations(block, predicted[rows]))
            yield rows, correlations
