"""A quick screening of a wide table, which bounds the work of the search for identities."""

from collections.abc import Sequence

import numpy as np

from soilcli.data.audit.subsets import best_subsets

_ROWS = 200


class Screening:
    """Finds the few columns that best explain another, by forward selection on a sample of rows.

    It fits both the values and their logarithms, so that it sees sums as well as products.
    """

    def __init__(self, values: np.ndarray) -> None:
        """`values` is (rows, columns)."""
        sample = values[np.random.default_rng(0).permutation(len(values))[:_ROWS]]
        size = np.abs(sample)
        self._scales = sample, np.log(np.maximum(size, 1e-3 * size.mean(axis=0) + 1e-300))

    def explain(self, column: int, sources: Sequence[int], most: int) -> tuple[list[int], float]:
        """Return up to `most` sources per scale, and the least share of variance left by them."""
        chosen, least = set[int](), 1.0
        for values in self._scales if len(sources) else ():
            terms, weights = values[:, sources], np.ones(len(values))
            for subsets, shares in best_subsets(terms, values[:, column], weights, most, width=1):
                chosen.update(sources[position] for position in subsets[0])
                least = min(least, float(shares[0]))
        return sorted(chosen), least
