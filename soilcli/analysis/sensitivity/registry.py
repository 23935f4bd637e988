"""The sensitivity methods, one entry each. Reading the entries imports no numerical library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SensitivityMethod:
    function: str
    """`module:function` in this package. It takes a `ModelAndRows` and returns an `Importance`
    for each input, or an empty list if the method does not apply to that model."""
    title: str
    label: str
    """The name of its values, for a figure's axis."""
    meaning: str
    """What a value is. It completes the sentence "Inputs were ranked by ..."."""
    in_target_units: bool = False
    may_be_negative: bool = False
    ranks_unused: bool = False
    """Whether an input without effect still gets a rank."""
    plain_ranks: bool = False
    """Whether the ranks follow the values alone, as the method's paper defines them."""
    runs_with: str | None = None
    """The method that brings this one along. A config cannot name such a method."""


METHODS = {
    "perturbation": SensitivityMethod(
        "moved_rows:perturbation",
        "Perturbation",
        "RMSE",
        "the RMSE with a scaled input changed by ±100 %",
        in_target_units=True,
        ranks_unused=True,  # Their value is the model's own RMSE, and the rank sum needs them.
        plain_ranks=True,
    ),
    "range": SensitivityMethod(
        "swings:swing_shares",
        "Range",
        "Share (%)",
        "an input's share of the swings in the prediction, others at their means",
        plain_ranks=True,
    ),
    "permutation": SensitivityMethod(
        "moved_rows:permutation",
        "Permutation",
        "Rise in RMSE",
        "the rise in RMSE when an input takes another row's value",
        in_target_units=True,
        may_be_negative=True,
    ),
    "cluster": SensitivityMethod(
        "moved_rows:cluster_permutation",
        "Permutation of clusters",
        "Rise in RMSE",
        "the rise in RMSE when collinear inputs are shuffled together",
        in_target_units=True,
        may_be_negative=True,
        runs_with="permutation",
    ),
    "shap": SensitivityMethod(
        "shap:mean_absolute_values",
        "SHAP",
        "Mean |SHAP value|",
        "the mean absolute Shapley (SHAP) value",
        in_target_units=True,
    ),
    "impurity": SensitivityMethod(
        "impurity:impurity_shares",
        "Impurity",
        "Share",
        "an input's share of the squared error that the trees' splits remove",
    ),
    "sobol": SensitivityMethod(
        "sobol:total_indices",
        "Sobol",
        "Total index",
        "the Sobol total index over the ranges of the inputs",
    ),
}

TOO_CORRELATED = "The inputs are too correlated for Sobol indices"

AUTO = "auto"
CONFIG_NAMES = (AUTO, *(name for name, method in METHODS.items() if not method.runs_with))


def methods_for(asked: list[str], is_recommended: bool) -> list[str]:
    """Return the methods that a config's `sensitivity` stands for, for one model."""
    automatic = ["shap", "permutation"] if is_recommended else ["permutation"]
    return [name for word in asked for name in (automatic if word == AUTO else [word])]
