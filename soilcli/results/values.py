"""A target's results as they leave the runner. Every result table is built from these values."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from soilcli.analysis.comparison import Comparison
from soilcli.analysis.effects import Effect
from soilcli.analysis.sensitivity.importance import Importance
from soilcli.analysis.shapley import Shapley
from soilcli.analysis.verdict import TargetVerdict
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel
from soilcli.models.fold_model import FoldModel
from soilcli.results.finding import Finding
from soilcli.results.rows import TargetRows
from soilcli.spec.schema import Config


@dataclass(frozen=True)
class TrialResult:
    """One choice of settings, scored on the training rows of the first split."""

    number: int
    swept: dict[str, Any]
    """The value of each setting that the sweep names."""
    scores: dict[str, float]
    """The metrics of the run that was kept."""
    run_mses: list[float]
    validation_rmse: float
    seconds: float
    chosen: bool


@dataclass(frozen=True)
class SplitScore:
    """The metrics on one part of one split."""

    split: str
    repeat: int
    fold: int | None
    part: str
    n: int
    scores: dict[str, float]


@dataclass(frozen=True)
class Effects:
    local: list[Effect] = field(default_factory=list)
    dose_curves: Effect | None = None
    contour: Effect | None = None


@dataclass(frozen=True)
class Explanation:
    sensitivity: dict[str, list[Importance]] = field(default_factory=dict)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    shapley: Shapley | None = None
    effects: Effects = field(default_factory=Effects)


@dataclass(frozen=True)
class ModelResult:
    fitted: FittedModel
    refit: FittedModel | None
    settings: dict[str, Any]
    """Those of the chosen trial, under the config's names."""
    logged: bool
    folds: int
    """The number of validation folds that ran."""
    level: float
    rmse: float
    """Out of fold or, without validation, on the training rows."""
    beats_the_mean: bool
    poles: list[Pole]
    predictions: pd.DataFrame
    """`row`, `part`, `measured`, `predicted`, `lower` and `upper`."""
    front_notes: list[str]
    front_predictions: list[np.ndarray]
    """For each point of the front, the prediction by which each row is tested."""
    trials: list[TrialResult]
    split_scores: list[SplitScore]
    weights: dict[str, float]
    history: np.ndarray
    """The training RMSE after each step of the fit; of the logarithm if `logged`."""
    impurity: dict[str, float]
    fold_models: list[FoldModel]
    explanation: Explanation = field(default_factory=Explanation)

    @property
    def name(self) -> str:
        return self.fitted.name


@dataclass(frozen=True)
class ModelComparison:
    model: str
    other: str
    test: Comparison
    message: str


@dataclass(frozen=True)
class Conclusion:
    verdict: TargetVerdict
    choice: str
    """Why the first model is recommended."""
    n: int
    scores: dict[str, float]
    """The headline metrics on the `n` test rows. They include the cost of choosing a model."""
    suspect_rows: list[int]


@dataclass(frozen=True)
class TargetResults:
    target: str
    config: Config
    stand_in: bool
    split: str
    """The run's own way of splitting."""
    rows: TargetRows
    findings: list[Finding]
    models: list[ModelResult] = field(default_factory=list)
    """Those that were fitted, in the config's order."""
    ranking: list[str] = field(default_factory=list)
    """Their names, the recommended one first."""
    comparisons: list[ModelComparison] = field(default_factory=list)
    conclusion: Conclusion | None = None
    built_tables: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)
    """Those that `ResultTable.of_target` has built, since some tables are made from others."""
