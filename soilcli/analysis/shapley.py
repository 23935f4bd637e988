"""Shapley values of any predictor, with the explained rows as their own background.

These are the interventional values of Lundberg and Lee (2017): an input that is left out takes its
value from a background row. A row that mixes the inputs of two rows serves both, each as the
other's background, which halves the work.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from soilcli.models.folds import mix_numbers
from soilcli.models.predictor import Predictor
from soilcli.tabular.gaps import is_text

QUICK_SECONDS = 0.5
"""What a default run spends on a table of up to 200 rows."""
MAX_EXACT_INPUTS = 10
MAX_INTERACTING = 6
MIN_BACKGROUND = 4

_MIN_MIXES = 40
_MIN_INTERACTION_MIXES = 28
_USUAL_BACKGROUND = 12  # Fewer mixes are explained before the background shrinks below this.
_MAX_ORDERS = 8
_INTERACTION_SHARE = 0.2  # Of the work, where values are sampled.
_SECONDS_PER_CELL = 3e-9  # To copy one value into a mixed row.
_ROWS_PER_CALL = 100  # A call to a predictor costs about as much as so many more rows.
_BATCH_CELLS = 400_000


@dataclass(frozen=True)
class Shapley:
    values: pd.DataFrame
    """By explained row and input. A row's values add up to its prediction less `base`."""
    base: float
    """The mean prediction for the explained rows."""
    interactions: dict[tuple[str, str], float]
    """The mean absolute Shapley interaction value of each pair of the leading inputs."""
    exact: bool
    extremes: tuple[float, float]
    """The lowest and highest prediction for any mixed row."""


def shapley(
    predictor: Predictor, rows: pd.DataFrame, seconds: float, seed: int, interactions: bool = True
) -> Shapley:
    """Return exact values if they take about these seconds or less, and otherwise sampled ones.

    The seconds are estimated and never measured, so a seed repeats its result on any machine.
    """
    read = set(predictor.columns)
    names = [name for name in rows if name in read and rows[name].nunique(dropna=False) > 1]
    numbers = mix_numbers(rows[names]) if names else np.zeros(len(rows), dtype=int)
    mixes = _Mixes.of(predictor, rows, names, numbers)
    budget = seconds / (predictor.seconds_per_row + _SECONDS_PER_CELL * (len(names) + 1))
    rng = np.random.default_rng(seed)
    with np.errstate(all="ignore"):
        worth = _worth_of_coalitions(mixes, budget)
        if worth is None:
            n_paths = (1 - _INTERACTION_SHARE * interactions) * budget / max(1, len(names) - 1)
            mixes = mixes.sample(max(_MIN_MIXES, n_paths / _USUAL_BACKGROUND))
            values = _sampled_values(mixes, n_paths, rng)
        else:
            values = _exact_values(worth)
        order = np.argsort(-(mixes.weights @ np.abs(values)), kind="stable")
        pairs = list(combinations(order[:MAX_INTERACTING].tolist(), 2)) if interactions else []
        if worth is not None:
            sizes = [mixes.weights @ np.abs(_exact_interaction(worth, *pair)) for pair in pairs]
        else:
            sizes = _sampled_interactions(mixes, pairs, _INTERACTION_SHARE * budget, rng)
        base = float(mixes.weights @ mixes.predicted)
    place = pd.Index(mixes.numbers).get_indexer(pd.Index(numbers))
    table = pd.DataFrame(values[place[place >= 0]], rows.index[place >= 0], names)
    return Shapley(
        table.reindex(columns=rows.columns, fill_value=0.0),
        base,
        {(names[i], names[j]): float(size) for (i, j), size in zip(pairs, sizes, strict=True)},
        exact=worth is not None,
        extremes=(min(mixes.extremes), max(mixes.extremes)),
    )


@dataclass(frozen=True)
class _Mixes:
    """The distinct rows, each with its share of all rows."""

    predictor: Predictor
    varying: dict[str, np.ndarray]
    constant: dict[str, np.ndarray]
    """The one value of each other input that the predictor reads."""
    numbers: np.ndarray
    weights: np.ndarray
    predicted: np.ndarray
    extremes: list[float]
    """The lowest and highest of each batch of predictions so far."""

    @classmethod
    def of(
        cls, predictor: Predictor, rows: pd.DataFrame, names: list[str], numbers: np.ndarray
    ) -> Self:
        distinct, first, counts = np.unique(numbers, return_index=True, return_counts=True)
        columns = {str(name): rows[name].to_numpy()[first] for name in rows}
        columns = {name: c.astype(str) if is_text(c) else c for name, c in columns.items()}
        varying = {name: columns[name] for name in names}
        constant = {name: columns[name][:1] for name in predictor.columns if name not in varying}
        weights, predicted = counts / len(rows), predictor.predict(columns)
        extremes = [predicted.min(), predicted.max()]
        return cls(predictor, varying, constant, distinct, weights, predicted, extremes)

    def __len__(self) -> int:
        return len(self.weights)

    def typical(self, count: int) -> np.ndarray:
        """Return the positions of so many mixes, chosen to be spread like all of them."""
        if count >= len(self):
            return np.arange(len(self))
        predicted = np.nan_to_num(self.predicted, posinf=0.0, neginf=0.0)
        numbers = [
            pd.Series(predicted).groupby(c).transform("mean").to_numpy() if is_text(c) else c
            for c in self.varying.values()
        ]
        return _balanced_sample(np.column_stack([predicted, *numbers]), self.weights, count)

    def sample(self, count: float) -> Self:
        kept = self.typical(int(count))
        return type(self)(
            self.predictor,
            {name: column[kept] for name, column in self.varying.items()},
            self.constant,
            self.numbers[kept],
            self.weights[kept] / self.weights[kept].sum(),
            self.predicted[kept],
            self.extremes,
        )

    def predict(self, columns: list[np.ndarray]) -> np.ndarray:
        """Predict from new values of the varying inputs."""
        constant = {name: value.repeat(len(columns[0])) for name, value in self.constant.items()}
        predicted = self.predictor.predict(dict(zip(self.varying, columns, strict=True)) | constant)
        self.extremes.extend([predicted.min(), predicted.max()])
        return predicted

    def predict_mixed(self, a: np.ndarray, b: np.ndarray, from_a: np.ndarray) -> np.ndarray:
        """Predict rows that take each input from mix `a` or `b`.

        `from_a` is (n_inputs, n_rows, n_pairs), and the result is (n_rows, n_pairs).
        """
        pairs = zip(self.varying.values(), from_a, strict=True)
        columns = [np.where(mask, column[a], column[b]).ravel() for column, mask in pairs]
        return self.predict(columns).reshape(from_a.shape[1:])

    def pairs(
        self, background: np.ndarray, rows_per_pair: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield in batches every pair of mixes of which one has a weight in the background."""
        a, b = np.nonzero(np.triu(background[:, None] + background, 1))
        step = 1 + _BATCH_CELLS // (rows_per_pair * len(self.varying))
        return ((a[at : at + step], b[at : at + step]) for at in range(0, len(a), step))


def _balanced_sample(values: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Pick rows one by one, so that each column keeps its mean and its spread."""
    z = np.nan_to_num((values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0))
    features = np.hstack([z, np.abs(z - 1), np.abs(z), np.abs(z + 1)])
    features = (features - weights @ features) * weights[:, None]
    overlaps = features @ features.T
    imbalance, kept = overlaps.diagonal().copy(), []
    for _ in range(count):
        kept.append(row := int(imbalance.argmin()))
        imbalance += 2 * overlaps[row]
        imbalance[row] = np.inf
    return np.sort(kept)


def _worth_of_coalitions(mixes: _Mixes, budget: float) -> np.ndarray | None:
    """Return the mean prediction given each set of a mix's inputs, or None if it costs too much.

    The result is (2 ** n_inputs, n_mixes). Bit i of a row's number says that input i is given.
    """
    columns = list(mixes.varying.values())
    if len(columns) > MAX_EXACT_INPUTS:
        return None
    # Mixes that agree in a coalition's inputs share a code, so a designed table is cheap.
    codes = [np.zeros(len(mixes), dtype=np.intp)]
    for column in columns:
        levels = pd.factorize(column, use_na_sentinel=False)[0]
        codes += [pd.factorize(code * len(mixes) + levels)[0] for code in codes]
    halves = [(given, len(codes) - 1 - given) for given in range(1, len(codes) // 2)]
    counts = [int(code.max()) + 1 for code in codes]
    if sum(counts[given] * counts[rest] + _ROWS_PER_CALL for given, rest in halves) > budget:
        return None
    worth = np.empty((len(codes), len(mixes)))
    worth[0], worth[-1] = mixes.weights @ mixes.predicted, mixes.predicted
    for given, rest in halves:
        a, b = (np.unique(codes[side], return_index=True)[1] for side in (given, rest))
        mixed = [
            column[a].repeat(len(b)) if given >> i & 1 else np.tile(column[b], len(a))
            for i, column in enumerate(columns)
        ]
        predicted = mixes.predict(mixed).reshape(len(a), len(b))
        worth[given] = (predicted @ np.bincount(codes[rest], mixes.weights))[codes[given]]
        worth[rest] = (np.bincount(codes[given], mixes.weights) @ predicted)[codes[rest]]
    return worth


def _coalitions_without(worth: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the coalitions that lack these inputs, and Shapley's weight of each."""
    coalitions = np.flatnonzero(np.arange(len(worth)) & bits == 0)
    others = len(coalitions).bit_length() - 1
    by_size = np.array([1 / (others + 1) / math.comb(others, size) for size in range(others + 1)])
    return coalitions, by_size[np.bitwise_count(coalitions)]


def _exact_values(worth: np.ndarray) -> np.ndarray:
    values = np.empty((worth.shape[1], len(worth).bit_length() - 1))
    for i in range(values.shape[1]):
        without, weights = _coalitions_without(worth, 1 << i)
        values[:, i] = weights @ (worth[without | 1 << i] - worth[without])
    return values


def _exact_interaction(worth: np.ndarray, i: int, j: int) -> np.ndarray:
    """Return half of the joint effect, as in Lundberg, Erion and Lee (2018)."""
    without, weights = _coalitions_without(worth, both := 1 << i | 1 << j)
    alone = worth[without | 1 << i] + worth[without | 1 << j]
    return weights @ (worth[without | both] - alone + worth[without]) / 2


def _sampled_values(mixes: _Mixes, n_paths: float, rng: np.random.Generator) -> np.ndarray:
    """Turn each mix into each mix of the background, an input at a time in a random order.

    One order is exact for a sum of single effects. An order with its reverse is exact for
    interactions of two inputs as well, if the background holds every mix.
    """
    n_mixes, n_inputs = len(mixes), len(mixes.varying)
    # A background of k mixes makes k * n - k * k / 2 pairs.
    size = n_mixes - math.sqrt(max(0.0, n_mixes**2 - 2 * n_paths))
    chosen, background = mixes.typical(max(MIN_BACKGROUND, int(size))), np.zeros(n_mixes)
    background[chosen] = mixes.weights[chosen] / mixes.weights[chosen].sum()
    n_orders = max(1, min(_MAX_ORDERS, 2 * int(n_paths / n_mixes**2)))
    values, steps = np.zeros((len(mixes), n_inputs)), np.arange(1, n_inputs)[:, None]
    for a, b in mixes.pairs(background, n_inputs):
        total = np.zeros((n_inputs, len(a)))
        for _ in range(0, n_orders, 2):
            place = rng.random(total.shape).argsort(axis=0)
            for order in (place, n_inputs - 1 - place)[:n_orders]:
                between = mixes.predict_mixed(a, b, order[:, None] < steps)
                path = np.vstack([mixes.predicted[b], between, mixes.predicted[a]])
                total += np.take_along_axis(np.diff(path, axis=0), order, axis=0)
        np.add.at(values, a, (total * background[b]).T)
        np.subtract.at(values, b, (total * background[a]).T)
    # Against all mixes, each input's values have a mean of zero. Taking the mean away therefore
    # removes all the error that a small background makes in single effects.
    return (values - mixes.weights @ values) / n_orders


def _sampled_interactions(
    mixes: _Mixes, pairs: list[tuple[int, int]], budget: float, rng: np.random.Generator
) -> list[float]:
    """Take each pair's joint effect at one random coalition for every two mixes."""
    if not pairs:
        return []
    leading = sorted({i for pair in pairs for i in pair})
    changes = [(), *((i,) for i in leading), *pairs]
    changed = np.array([[i in change for change in changes] for i in range(len(mixes.varying))])
    mixes = mixes.sample(max(_MIN_INTERACTION_MIXES, math.sqrt(2 * budget / len(changes))))
    values = np.zeros((len(mixes), len(pairs)))
    for a, b in mixes.pairs(mixes.weights, len(changes)):
        # A uniform chance of membership gives each coalition its Shapley weight.
        given = rng.random((len(changed), len(a))) < rng.random(len(a))
        predicted = mixes.predict_mixed(a, b, given[:, None] ^ changed[:, :, None])
        at = dict(zip(changes, predicted, strict=True))
        joint = np.array(
            [
                np.where(given[i] == given[j], 0.5, -0.5) * (at[i, j] - at[i,] - at[j,] + at[()])
                for i, j in pairs
            ]
        )
        np.add.at(values, a, (joint * mixes.weights[b]).T)
        np.add.at(values, b, (joint * mixes.weights[a]).T)
    return (mixes.weights @ np.abs(values)).tolist()
