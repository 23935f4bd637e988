import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from soilcli.data.dataset import Dataset
from soilcli.data.split import partitions
from soilcli.errors import InputError
from soilcli.spec.schema import Split


def dataset(x, groups=None):
    x = np.asarray(x, dtype=float)
    return Dataset("y", x, {"x": x}, np.arange(len(x)) + 1, {}, {}, "drop", {}, None, groups, None)


@pytest.mark.parametrize("seed", range(3))
def test_without_replicates_the_split_is_scikit_learns(seed):
    (partition,) = partitions(dataset(range(121)), Split(method="auto"), seed)
    _, test = train_test_split(np.arange(121), test_size=0.2, random_state=seed)
    assert set(np.flatnonzero(~partition.is_train)) == set(test)


def test_a_whole_test_size_counts_rows():
    (partition,) = partitions(dataset(range(121)), Split(test_size=24), 0)
    assert partition.is_train.sum() == 97


@given(st.lists(st.integers(1, 6), min_size=8, max_size=30), st.integers(0, 99))
def test_equal_inputs_stay_on_one_side_of_the_split_and_of_every_fold(counts, seed):
    x = np.repeat(np.arange(len(counts)), counts)
    (partition,) = partitions(dataset(x), Split(method="auto"), seed)
    folds = partition.inner_folds(5)
    assert (np.sum([*folds, ~partition.is_train], axis=0) == 1).all()
    for held in (*folds, ~partition.is_train):
        assert held.any()
        assert not set(x[held]) & set(x[~held])


def test_one_large_source_does_not_become_the_test_part():
    groups = np.repeat(list("abcdef"), [150, 10, 10, 10, 10, 10])
    for partition in partitions(dataset(range(200), groups), Split(repeats=20, compare=False), 0):
        assert (~partition.is_train).sum() == 40
        assert not set(groups[partition.is_train]) & set(groups[~partition.is_train])


def test_k_folds_test_each_row_once_in_each_repeat():
    found = partitions(dataset(range(23)), Split(folds=4, repeats=2), 0)
    assert (np.sum([~partition.is_train for partition in found], axis=0) == 2).all()


@pytest.mark.parametrize(
    ("keys", "grouped", "expected"),
    [
        ({}, False, ["grouped"]),
        ({"method": "random"}, False, ["random", "grouped"]),
        ({"method": "random", "compare": False}, False, ["random"]),
        ({}, True, ["new_group", "grouped"]),
        ({"method": "random"}, True, ["random", "grouped", "new_group"]),
    ],
)
def test_the_other_honest_splits_are_made_beside_the_runs_own(keys, grouped, expected):
    table = dataset(np.arange(60) // 2, np.arange(60) // 10 if grouped else None)
    assert [partition.split for partition in partitions(table, Split(**keys), 0)] == expected


def test_a_split_that_leaves_too_few_training_rows_is_refused():
    with pytest.raises(InputError, match="2 training and 8 test rows"):
        partitions(dataset(range(10)), Split(test_size=8), 0)


def test_a_split_that_comes_up_again_is_made_once():
    table = dataset(range(50), np.repeat(list("abcd"), [5, 10, 15, 20]))
    assert len(partitions(table, Split(folds=4, repeats=20, compare=False), 0)) == 4


def test_sources_that_list_the_same_specimens_stay_together():
    x = np.tile(np.arange(30), 2)
    table = dataset(x, np.arange(60) // 6)
    for partition in partitions(table, Split(repeats=5, compare=False), 0):
        for held in (*partition.inner_folds(3), ~partition.is_train):
            assert not set(x[held]) & set(x[~held])
