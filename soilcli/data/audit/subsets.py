"""A beam search for the few columns of a matrix that best fit a response by least squares."""

from collections.abc import Iterator

import numpy as np

_WORK = 60_000  # Subsets scored at each size, which sets the width of the beam.
_MIN_WIDTH = 12


def best_subsets(
    terms: np.ndarray, response: np.ndarray, weights: np.ndarray, max_size: int, width: int = 0
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each size from 1, yield subsets of columns and the share of variance that they leave.

    The best come first. `terms` is (rows, terms), and every fit has an intercept. `width` is
    the number of subsets kept at each size; by default it shrinks as the terms grow.
    """
    columns = _standardised(terms, weights)
    residuals = _standardised(response[:, None], weights).T
    n_rows, n_terms = columns.shape
    subsets = np.empty((1, 0), dtype=int)
    bases = np.empty((1, 0, n_rows))  # Orthonormal, spanning each subset.
    lengths = (columns**2).sum(axis=0)[None]  # Squared, of each column outside each subset's span.
    labels = np.random.default_rng(0).integers(2**56, size=n_terms)
    width = width or max(_MIN_WIDTH, min(_WORK // n_terms, 600))
    for size in range(1, max_size + 1):
        gains = (residuals @ columns) ** 2 / np.where(lengths > 1e-11, lengths, np.inf)
        left = ((residuals**2).sum(axis=1)[:, None] - gains).ravel()
        count = min(len(left), 2 * width)
        best = np.argpartition(left, count - 1)[:count]
        best = best[np.argsort(left[best])]
        best = best[lengths.ravel()[best] > 1e-11]
        if not len(best):
            return
        parents, added = np.divmod(best, n_terms)
        subsets = np.column_stack([subsets[parents], added])
        # The same subset is reached once per order of its members.
        keep = np.sort(np.unique_all(np.take(labels, subsets).sum(axis=1)).indices)[:width]
        subsets, parents = subsets[keep], parents[keep]
        yield np.sort(subsets, axis=1), np.maximum(left[best[keep]], 1e-15)
        if size < max_size:
            bases, new = bases[parents], columns.T[added[keep]]
            new = new - np.einsum("bk,bkn->bn", np.einsum("bkn,bn->bk", bases, new), bases)
            new /= np.linalg.norm(new, axis=1, keepdims=True)
            residuals = residuals[parents]
            residuals -= new * (residuals * new).sum(axis=1, keepdims=True)
            lengths = lengths[parents] - (new @ columns) ** 2
            bases = np.concatenate([bases, new[:, None]], axis=1)


def _standardised(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return weighted, centred columns of length one, or zeros for a constant column."""
    mean = weights**2 @ columns / (weights @ weights)
    centred = (columns - mean) * weights[:, None]
    norms = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    return centred / np.where(norms > 1e-10 * np.abs(mean), norms, np.inf)
