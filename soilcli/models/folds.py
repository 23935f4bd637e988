"""The folds of cross-validation. Rows of one group, such as replicates, stay in one fold."""

import numpy as np
import pandas as pd


def mix_numbers(inputs: pd.DataFrame) -> np.ndarray:
    """Number the rows from 0 as they come, giving those with equal inputs one number."""
    numbers = np.zeros(len(inputs), dtype=np.intp)
    for _, column in inputs.items():  # Four times as fast as `groupby` on a small table.
        codes, levels = pd.factorize(np.asarray(column), use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(levels) + codes)[0]
    return numbers


def make_folds(
    groups: np.ndarray, count: int, seed: int, among: np.ndarray | None = None
) -> list[np.ndarray]:
    """Return a mask of all rows for each fold: `count` folds, or one for each group if fewer.

    Groups go, largest first, to the fold with the fewest rows. Only the rows of the mask `among`
    are dealt out, and the others have no say in it.
    """
    among = np.ones(len(groups), dtype=bool) if among is None else among
    numbers = pd.factorize(groups[among])[0]
    sizes = np.bincount(numbers)
    order = np.random.RandomState(seed).permutation(len(sizes))
    fold_sizes = [0] * min(count, len(sizes))
    fold_of_group = np.empty(len(sizes), dtype=int)
    for group in order[np.argsort(-sizes[order], kind="stable")].tolist():
        fold_of_group[group] = smallest = fold_sizes.index(min(fold_sizes))
        fold_sizes[smallest] += int(sizes[group])
    fold_of_row = np.full(len(groups), -1)
    fold_of_row[among] = fold_of_group[numbers]
    return [fold_of_row == fold for fold in range(len(fold_sizes))]
