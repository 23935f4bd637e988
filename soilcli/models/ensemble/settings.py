"""An ensemble's settings, and its weights from its members' out-of-fold predictions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from soilcli.errors import SettingError
from soilcli.models.settings import Settings, about


@dataclass(kw_only=True, eq=False, repr=False)
class EnsembleSettings(Settings):
    search_space: ClassVar[Mapping[str, Any]] = {
        "weighting": ["inverse_mse", "inverse_rmse", "equal", "stacking"]
    }

    members: Annotated[tuple[str, ...], about("The names of the models to blend.")] = ()
    weighting: Annotated[
        Literal["inverse_mse", "inverse_rmse", "equal", "stacking"],
        about("By each member's validation error, equally, or by non-negative least squares."),
    ] = "inverse_mse"

    def check(self) -> None:
        if not self.members or len(set(self.members)) < len(self.members):
            raise SettingError("List the models to blend in `members`, each once.", "members")

    def weights(self, out_of_fold: np.ndarray, measured: np.ndarray) -> np.ndarray:
        """Return weights that sum to 1. `out_of_fold` is (n_rows, n_members).

        A member that is undefined on some row gets none, unless all are.
        """
        with np.errstate(all="ignore"):
            residuals = (out_of_fold - measured[:, None]) / np.abs(measured).max()
            errors = np.mean(residuals**2, axis=0)
        usable = np.isfinite(errors)
        if not usable.any():
            return np.full(len(errors), 1 / len(errors))
        weights = np.zeros(len(errors))
        if self.weighting == "stacking":
            weights[usable] = _stack(residuals[:, usable])
        else:
            power = {"inverse_mse": 1.0, "inverse_rmse": 0.5, "equal": 0.0}[self.weighting]
            weights[usable] = np.maximum(errors[usable], 1e-300) ** -power
        return weights / weights.sum()


def _stack(residuals: np.ndarray) -> np.ndarray:
    """Return weights that, once they sum to 1, are the non-negative ones of least squared error.

    The added row keeps the weights from all being zero. It changes their sum, not their ratios.
    """
    from scipy.optimize import nnls

    scale = np.linalg.norm(residuals, axis=0).min() or 1.0
    system = np.vstack([residuals / scale, np.ones(residuals.shape[1])])
    return nnls(system, np.r_[np.zeros(len(residuals)), 1.0])[0]
