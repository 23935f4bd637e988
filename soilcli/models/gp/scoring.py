"""Finding the best children of a pool without working out the whole error of the others.

Rows are taken in blocks. A child's loss only grows from block to block, so it is set aside once
that loss is above a limit, and taken up again if the limit has to be raised.
"""

import numpy as np

from soilcli.models.gp import kernels
from soilcli.models.gp.population import ChildPool
from soilcli.models.memory import aligned
from soilcli.models.training import collapse

TIE = 1 + 2.0**-30
"""Losses that tie are within this factor: they agree in the first 30 bits of their fraction.

Later bits are rounding noise, such as the order of a sum, which should not steer a search.
"""
_NOISY_BITS = 52 - 30

_NARROWEST, _WIDEST = 16, 256  # Rows in a block; a vector loop takes 16 at a time.
_VALUES_PER_BLOCK = 2**21  # Blocks narrow to keep the nodes' values within this many.
_VALUES_PER_CALL = 2**23  # Children are taken in groups, so that Ctrl-C works in between.
_LARGEST = np.finfo(np.float64).max  # An undefined child needs no more rows, whatever the limit.
_LIMIT_MARGIN = 1.05  # A limit that is a little generous saves another pass over the blocks.


class Scorer:
    """Ranks children by their loss: the sum of squared or of absolute errors on the rows."""

    def __init__(self, X: np.ndarray, y: np.ndarray, constants: np.ndarray, squared: bool) -> None:
        self._n_rows, self._squared, self._constants = len(y), squared, constants[:, None]
        weights, self._scatter = np.ones(len(y)), 0.0
        if squared:
            X, y, weights, self._scatter = collapse(X, y)
        # Any first rows should be a fair sample, and the last block is padded at no weight.
        order = np.random.default_rng(0).permutation(len(y))
        padded = np.resize(order, len(y) + -len(y) % _NARROWEST)
        self._inputs, self._y = np.ascontiguousarray(X[padded].T), y[padded]
        self._weights = np.pad(weights[order], (0, len(padded) - len(y)))
        self._shares = np.append(0.0, self._weights.cumsum()) / self._n_rows
        self._space = np.empty(0)

    def best(
        self, pool: ChildPool, count: int, limit: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the `count` best children, best first and ties in pool order, and their losses.

        `limit` is a guess at the loss of the last of them. It changes only the time taken.
        """
        losses, rows_done = np.zeros(len(pool)), np.zeros(len(pool), np.int64)
        blocks = self._blocks(pool, trial=len(pool) >= 2 * count)
        if len(pool) < 2 * count:  # Too few can be set aside to pay for a second pass.
            limit = np.inf
        while True:
            reach = limit * TIE
            for block in blocks:
                due = np.flatnonzero((rows_done == block.start) & (losses <= min(reach, _LARGEST)))
                self._add_losses(pool, due, block, self._squared, losses)
                rows_done[due] = block.stop
            if np.count_nonzero(losses <= limit) >= count:
                finished = np.flatnonzero(losses <= reach)
                keys = losses[finished].view(np.int64) >> _NOISY_BITS
                best = finished[np.argsort(keys, kind="stable")[:count]]
                return best, losses[best]
            with np.errstate(over="ignore"):
                expected = losses / self._shares[rows_done]
                limit = _LIMIT_MARGIN * np.partition(expected, count - 1)[count - 1]

    def rmse(self, pool: ChildPool, child: int, loss: float) -> float:
        """Return the RMSE of a child that has this loss."""
        if not self._squared:
            losses = np.zeros(len(pool))
            for block in self._blocks(pool, trial=False):
                self._add_losses(pool, np.array([child], np.int64), block, True, losses)
            loss = losses[child]
        return float(np.sqrt((loss + self._scatter) / self._n_rows))

    def _blocks(self, pool: ChildPool, trial: bool) -> list[slice]:
        """Divide the rows. With `trial` the first block is narrow, to drop poor children early."""
        width = min(_VALUES_PER_BLOCK // pool.n_places // _NARROWEST * _NARROWEST, _WIDEST)
        width = max(width, _NARROWEST)
        starts = [0, *range(_NARROWEST if trial else width, len(self._y), width)]
        return list(map(slice, starts, [*starts[1:], len(self._y)]))

    def _add_losses(
        self, pool: ChildPool, children: np.ndarray, block: slice, squared: bool, losses: np.ndarray
    ) -> None:
        if not len(children):
            return
        values = self._values(pool.n_places, block)
        step = 1 + _VALUES_PER_CALL * len(pool) // (len(pool.genes) * values.shape[1])
        y, weights = self._y[block], self._weights[block]
        for first in range(0, len(children), step):
            group = children[first : first + step]
            kernels.add_losses(
                pool.nodes, pool.genes, pool.starts, group, values, y, weights, squared, losses
            )

    def _values(self, n_places: int, block: slice) -> np.ndarray:
        """Return room for every node's values on a block, with the leaves filled in."""
        size = n_places * (block.stop - block.start)
        if size > len(self._space):
            self._space = aligned(1, max(size, _VALUES_PER_BLOCK), np.float64)[0]
        values = self._space[:size].reshape(n_places, -1)
        first_constant = 1 + len(self._inputs)
        values[1:first_constant] = self._inputs[:, block]
        values[first_constant : first_constant + len(self._constants)] = self._constants
        return values
