"""The `impurity` method, whose values the trees recorded while they were grown."""

from soilcli.analysis.sensitivity.importance import Importance, ModelAndRows, share_or_zero


def impurity_shares(subject: ModelAndRows) -> list[Importance]:
    return [Importance(name, share_or_zero(share)) for name, share in subject.impurity.items()]
