"""The scikit-learn estimator that every model builds on."""

from typing import Any, ClassVar, Self, cast

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    check_X_y,
    validate_data,
)

from soilcli.expression.graph import Expression
from soilcli.expression.text import size, to_text
from soilcli.models.categories import find_categories, match_levels, split_categories
from soilcli.models.predictor import GROUP, Predictor
from soilcli.models.ranking import RunSortKey, best_run, run_sort_key
from soilcli.models.settings import SearchSettings, Settings
from soilcli.models.training import Solution, TrainingData, encode
from soilcli.tabular.gaps import as_text, is_text


class Regressor(RegressorMixin, BaseEstimator):
    """Turns a table into `TrainingData`, and its best `Solution` into a predictor.

    A model inherits from its settings and from this class, and writes `_solve`. Once fitted it
    has `predictor_`, `n_evaluations_`, `history_` and `front_`; an equation also has its text in
    `equation_` and its number of nodes in `size_`.
    """

    _scale_free: ClassVar[bool] = False
    """Whether the fit is the same at any scale, so that scaling would only clutter the result."""

    @property
    def _settings(self) -> type[Settings]:
        """The class of settings that the model inherits from."""
        parents = (parent for parent in type(self).__mro__ if not issubclass(parent, Regressor))
        return next(parent for parent in parents if issubclass(parent, Settings))

    @property
    def _takes_gaps(self) -> bool:
        """Whether inputs may have missing values. A model that takes them sets this to True."""
        return False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_gaps
        return tags

    def _solve(self, settings: Any, data: TrainingData, rng: np.random.Generator) -> Solution:
        """Fit once, with checked settings. Return to Python every 0.3 s, so that Ctrl-C works."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit to an array, or to a DataFrame whose text columns are categories.

        `groups` names each row's soil, site or source, for the models that can use it.
        """
        settings = self._settings.checked(cast(Settings, self).parameters())
        target = str(getattr(y, "name", None) or "y")
        self._levels = find_categories(X)
        numbers, texts = split_categories(X, self._levels)
        numbers, y = check_X_y(numbers, y, y_numeric=True, **self._input_checks())
        validate_data(self, X, skip_check_array=True)
        columns = self._columns(numbers, texts)
        settings = settings.with_columns(list(columns), [target])
        settings.check_columns(list(columns), [target])
        settings.check_kinds([name for name, column in columns.items() if is_text(column)])
        scale = "none" if self._scale_free else settings.scale
        logged = settings.transform_target == "log"
        labels = None if groups is None else _labels(groups, numbers)
        data = encode(columns, y.astype(np.float64), target, scale, logged, labels)

        seed = check_random_state(settings.random_state).randint(2**31 - 1)
        runs = settings.runs if isinstance(settings, SearchSettings) else 1
        streams = np.random.default_rng(seed).spawn(runs)
        # The rows and the settings are checked, so a scikit-learn model need not check them again.
        with config_context(assume_finite=not self._takes_gaps, skip_parameter_validation=True):
            solutions = [self._solve(settings, data, rng) for rng in streams]
        best = solutions[0]
        if runs > 1:
            best = best_run(solutions, [_sort_key(run, data, runs) for run in solutions])

        self.predictor_: Predictor = best.predictor(data)
        self.front_ = [data.scale.of_expression(point) for point in best.front]
        self.front_notes_ = best.front_notes
        self.history_ = [error * data.scale.span for error in best.history]
        self.n_evaluations_ = sum(solution.n_evaluations for solution in solutions)
        if best.importances is not None:
            position = {name: i for i, name in enumerate(columns)}
            owners = [position[f.columns[0]] if f.columns else 0 for f in data.features]
            self.feature_importances_ = np.bincount(owners, best.importances, len(columns))
        return self

    @property
    def equation_(self) -> str:
        return to_text(self._equation())

    @property
    def size_(self) -> int:
        return size(self._equation())

    def _equation(self) -> Expression:
        if (equation := self.predictor_.equation) is None:
            raise AttributeError("This model has no equation")
        return equation

    def predict(self, X: Any, groups: Any = None) -> np.ndarray:
        columns = self._checked_columns(X, groups)
        return self.predictor_.predict(columns)

    def _checked_columns(self, X: Any, groups: Any) -> dict[str, np.ndarray]:
        check_is_fitted(self)
        if self._levels:  # Categories are taken by position, so check the columns first.
            validate_data(self, X, skip_check_array=True, reset=False)
        numbers, texts = split_categories(X, self._levels)
        numbers = check_array(numbers, input_name="X", **self._input_checks())
        if not self._levels:
            validate_data(self, X, skip_check_array=True, reset=False)
        columns = self._columns(numbers, texts)
        for i, name in enumerate(columns):
            if i in texts:
                known = self._levels[i] + ([""] if self._takes_gaps else [])
                may_be_new = name in self.predictor_.open_columns
                columns[name] = match_levels(name, texts[i], known, may_be_new)
        if groups is not None:
            columns[GROUP] = _labels(groups, numbers)
        return columns

    def _input_checks(self) -> dict[str, Any]:
        finite = "allow-nan" if self._takes_gaps else True
        return {"dtype": np.float64, "ensure_all_finite": finite, "estimator": self}

    def _columns(self, numbers: np.ndarray, texts: dict[int, np.ndarray]) -> dict[str, np.ndarray]:
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(numbers.shape[1])])
        return {name: texts.get(i, numbers[:, i]) for i, name in enumerate(names)}


def _labels(groups: Any, rows: np.ndarray) -> np.ndarray:
    check_consistent_length(rows, groups)
    return as_text(np.asarray(groups, dtype=object))


def _sort_key(run: Solution, data: TrainingData, runs: int) -> RunSortKey:
    predictor = run.predictor(data)
    predicted = predictor.predict(data.columns)
    return run_sort_key(predictor, data.columns, data.measured, predicted, runs)
