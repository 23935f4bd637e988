"""The `impurity` method, whose values the trees recorded while they were grown."""

from soilcli.analysis.sensitivity.importance import (
    Importance,
    ModelAndRows,
    share_or_zero,
    with_errors,
)
from soilcli.analysis.uncertainty import jackknife_errors


def impurity_shares(subject: ModelAndRows) -> list[Importance]:
    found = [Importance(name, share_or_zero(share)) for name, share in subject.impurity.items()]
    repeats = [[fold.impurity.get(each.input, 0.0) for each in found] for fold in subject.folds]
    return with_errors(found, jackknife_errors(repeats, len(repeats))) if repeats else found
