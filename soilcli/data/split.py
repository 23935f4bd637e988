"""Which rows are tested on, and the folds of the rest. Rows of one group stay on one side."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from soilcli.data.dataset import Dataset
from soilcli.errors import InputError
from soilcli.models.folds import make_folds, mix_numbers
from soilcli.spec.schema import Split

MIN_TRAINING_ROWS = 4
FEW_GROUPS = 16
"""Cross-validation leaves out one mix or group at a time if there are no more than these."""
_MANY_ROWS = 2000  # Above this, so many folds would cost too much.


@dataclass(frozen=True, eq=False)
class Partition:
    """One division of a data set's rows."""

    split: str
    """`random`, `grouped`, `new_group` or `column`."""
    repeat: int
    fold: int | None
    is_train: np.ndarray
    groups: np.ndarray
    """A number for each row; equal numbers stay together in the inner folds too."""
    seed: int
    folds: list[np.ndarray] = field(default_factory=list)
    """Under cross-validation, which trains on all rows, the mask of each fold that is tested."""

    @property
    def is_test(self) -> np.ndarray:
        return self.is_train if self.folds else ~self.is_train

    def inner_folds(self, count: int) -> list[np.ndarray]:
        """Return a mask of all rows for each fold of the training rows."""
        return make_folds(self.groups, count, self.seed, among=self.is_train)


def partitions(dataset: Dataset, split: Split, seed: int, folds: int = 5) -> list[Partition]:
    """Return every division that a run fits on. The first is the one that its files describe.

    `folds` is the number of folds that cross-validation uses unless it has a reason for another.
    """
    mixes = mix_numbers(pd.DataFrame(dataset.columns))
    groupings = {"random": np.arange(len(mixes)), "grouped": mixes}
    if dataset.groups is not None:
        groupings["new_group"] = _sources(dataset.groups, mixes, dataset.y)
    strictest = list(groupings)[-1]
    if dataset.is_train is not None:
        groups = groupings["random" if split.method == "random" else strictest]
        return [_checked(Partition("column", 1, None, dataset.is_train, groups, seed), groupings)]
    replicated = mixes.max() + 1 < len(mixes)
    nothing_to_group = split.method != "grouped" and not replicated and dataset.groups is None
    main = "random" if split.method == "random" or nothing_to_group else strictest
    names = [main]
    if split.compare and main != "grouped" and (replicated or main == "new_group"):
        names.append("grouped")
    if split.compare and main == "random" and strictest == "new_group":
        names.append("new_group")
    everything = np.ones(len(mixes), dtype=bool)
    found: dict[tuple[str, bytes], Partition] = {}  # The same split twice is no more evidence.
    for name in names:
        groups = groupings[name]
        for repeat in range(split.repeats):
            repeat_seed = (seed + repeat) % 2**32
            if split.method == "cross_validation":
                masks = _test_folds(groups, split.folds, folds, repeat_seed)
                partition = Partition(
                    name, repeat + 1, None, everything, groups, repeat_seed, masks
                )
                found.setdefault((name, b"".join(sorted(m.tobytes() for m in masks))), partition)
                continue
            for fold, is_test in _test_masks(groups, split, repeat_seed):
                partition = Partition(name, repeat + 1, fold, ~is_test, groups, repeat_seed)
                found.setdefault((name, is_test.tobytes()), _checked(partition, groupings))
    return list(found.values())


def all_rows(first: Partition) -> Partition:
    """Return the division that trains on every row."""
    return replace(first, split="all", fold=None, is_train=np.ones_like(first.is_train))


def _sources(labels: np.ndarray, mixes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Number the groups, joining those that list the very same specimen, as compilations do.

    Equal inputs alone join nothing, since different soils are often given the same mixes.
    """
    groups = pd.factorize(labels)[0]
    twins = pd.Series(groups).groupby([mixes, y]).transform("first").to_numpy()
    if (groups == twins).all():
        return groups
    # These are slow to import, and few tables need them.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(groups)), (groups, twins)), shape=(groups.max() + 1,) * 2)
    count, joined = connected_components(links, directed=False)
    # Coarsely read targets can coincide so often that too few groups would be left to split.
    return pd.factorize(joined[groups])[0] if count >= 3 else groups


def _test_folds(groups: np.ndarray, asked: int | None, usual: int, seed: int) -> list[np.ndarray]:
    n_groups = int(groups.max()) + 1
    few = n_groups <= FEW_GROUPS and len(groups) <= _MANY_ROWS
    masks = make_folds(groups, asked or (n_groups if few else usual), seed)
    if (fewest := min(int((~held).sum()) for held in masks)) < MIN_TRAINING_ROWS:
        raise InputError(
            f"Without its largest fold the table has {fewest} rows to train on, and a fit needs at "
            f"least {MIN_TRAINING_ROWS}. Add mixes or groups, or remove split.group."
        )
    return masks


def _test_masks(groups: np.ndarray, split: Split, seed: int) -> list[tuple[int | None, np.ndarray]]:
    if split.folds:
        return list(enumerate(make_folds(groups, split.folds, seed), 1))
    share = split.test_size
    wanted = share if share >= 1 else math.ceil(share * len(groups))
    sizes = np.bincount(groups)
    # Without groups this picks the rows that scikit-learn's train_test_split picks. Its
    # GroupShuffleSplit counts groups, so one large source could take most of the rows.
    order = np.random.RandomState(seed).permutation(len(sizes))
    chosen, taken = [], 0
    for group in order:
        if taken + sizes[group] / 2 <= wanted:
            chosen.append(group)
            taken += sizes[group]
    return [(None, np.isin(groups, chosen or [order[sizes[order].argmin()]]))]


def _checked(partition: Partition, groupings: dict[str, np.ndarray]) -> Partition:
    """Refuse a division that leaves too little, and ease the grouping if one group is left."""
    train = partition.is_train
    if train.sum() < MIN_TRAINING_ROWS or train.all():
        raise InputError(
            f"The split leaves {train.sum()} training and {(~train).sum()} test rows; it needs at "
            f"least {MIN_TRAINING_ROWS} and 1. Change split.test_size, or add rows or groups."
        )
    options = (partition.groups, groupings["grouped"], groupings["random"])
    groups = next(groups for groups in options if np.ptp(groups[train]) > 0)
    return replace(partition, groups=groups)
