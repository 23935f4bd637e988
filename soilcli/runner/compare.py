"""Testing the recommended model against the next one and against the linear baseline."""

from collections.abc import Iterator

import numpy as np

from soilcli.analysis.comparison import MIN_SOURCES, Comparison, paired_rows, paired_splits
from soilcli.data.split import Partition
from soilcli.results.values import ModelComparison, ModelResult


def compare_models(ranked: list[ModelResult], first: Partition) -> Iterator[ModelComparison]:
    baseline = [model for model in ranked[1:] if model.fitted.type == "linear"]
    for other in {model.name: model for model in [*ranked[1:2], *baseline[:1]]}.values():
        test, basis = _paired_test(ranked[0], other, first)
        message = _message(ranked[0].name, other.name, test, basis)
        yield ModelComparison(ranked[0].name, other.name, test, message)


def _paired_test(best: ModelResult, other: ModelResult, first: Partition) -> tuple[Comparison, str]:
    """Pair the splits if there are several, or else the test rows. Also say which it was."""
    ours, theirs = (_test_errors(model, first.split) for model in (best, other))
    if len(splits := sorted(ours | theirs)) > 1 and not first.folds:
        errors = [[errors.get(split, np.nan) for split in splits] for errors in (ours, theirs)]
        test_share = float(np.mean(~first.is_train))
        return paired_splits(errors[0], errors[1], test_share), f"over {len(splits)} splits"
    a, b = (model.predictions.query("part == 'test'") for model in (best, other))
    test = paired_rows(a["measured"], a["predicted"], b["predicted"], first.groups[first.is_test])
    return test, f"on the {len(a)} {'cross-validated' if first.folds else 'test'} rows"


def _test_errors(model: ModelResult, split: str) -> dict[tuple[int, int], float]:
    tested = (s for s in model.split_scores if s.split == split and s.part == "test")
    return {(s.repeat, s.fold or 0): s.scores["rmse"] for s in tested}


def _message(best: str, other: str, test: Comparison, basis: str) -> str:
    words = {
        "better": f"{best} beats {other} {basis}",
        "worse": f"{best} does worse than {other} {basis}",
        "no clear difference": f"No clear difference between {best} and {other} {basis}",
        "too few sources to tell": (
            f"There are too few sources to tell whether {best} or {other} is better: the test "
            f"needs {MIN_SOURCES} independent groups of similar size, and the test rows form "
            f"{test.n}{' of very unequal size' * (test.n >= MIN_SOURCES)}"
        ),
    }
    p_value = "" if np.isnan(test.p_value) else f" (p = {test.p_value:.2g})"
    return f"{words[test.verdict]}{p_value}."
