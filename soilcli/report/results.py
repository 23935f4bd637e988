"""One target's share of a run folder, which is what most figures and tables are made from."""

from functools import cached_property
from typing import Any

import pandas as pd

from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel
from soilcli.report.words import with_unit

PARTS = {"train": "Training", "validation": "Validation", "test": "Test", "all": "All"}

SENSITIVITY = {
    "permutation": ("Rise in RMSE", "the rise in RMSE when an input takes another row's value"),
    "cluster": ("Rise in RMSE", "the rise in RMSE when collinear inputs are shuffled together"),
    "perturbation": ("RMSE", "the RMSE with a scaled input changed by ±100 %"),
    "range": (
        "Share (%)",
        "an input's share of the swings in the prediction, others at their means",
    ),
    "impurity": ("Share", "an input's share of the squared error that the trees' splits remove"),
    "sobol": ("Total index", "the Sobol total index over the ranges of the inputs"),
}
"""Each method's name for its values, and what they are."""

_NO_SETTING = ("trials", "grid", "targets", "random_state")


class Results:
    def __init__(self, run: Run, target: str) -> None:
        self.run = run
        self.target = target
        self.about = run.record.targets[target]
        self.unit = self.about.units.get(target)
        self._fitted: dict[str, FittedModel] = {}

    @cached_property
    def models(self) -> list[str]:
        """The models that were fitted, in the config's order."""
        return self.run.models(self.target)

    @property
    def failed(self) -> list[str]:
        return [model for model in self.about.models if model not in self.models]

    @property
    def log(self) -> bool:
        """Whether the target is fitted, and so drawn, on a logarithmic scale."""
        transform = self.run.config.get("transform")
        return (transform.get(self.target) if isinstance(transform, dict) else transform) == "log"

    def fitted(self, model: str) -> FittedModel:
        if model not in self._fitted:
            self._fitted[model] = self.run.model(self.target, model)
        return self._fitted[model]

    def settings(self, model: str) -> dict[str, Any]:
        """Return a model's entry in the config, as it applies to this target."""
        entry = dict(self.run.config["models"][model])
        return entry | (entry.pop("per_target", None) or {}).get(self.target, {})

    def chosen_settings(self, model: str) -> dict[str, Any]:
        """Return the settings that a model was fitted with: in a sweep, the chosen trial's."""
        entry = self.settings(model)
        swept = [*entry.get("grid", {}), *(n for trial in entry.get("trials", []) for n in trial)]
        trial = self.first("trials", model=model, chosen=True)
        entry |= {name: trial.get(name) for name in swept}
        return {name: value for name, value in entry.items() if name not in _NO_SETTING}

    def is_log(self, model: str) -> bool:
        own = self.settings(model).get("transform")
        return own == "log" if own else self.log

    def table(self, name: str, **equal: Any) -> pd.DataFrame:
        """Return this target's rows of a result table, where these columns have these values."""
        frame = self.run.table(name)
        if frame.empty:  # It may then lack some of its columns.
            return frame
        keep = frame["target"] == self.target
        for column, value in equal.items():
            keep &= frame[column] == value
        return frame[keep]

    def first(self, name: str, **equal: Any) -> dict[Any, Any]:
        """Return the first such row without its empty cells, or nothing."""
        rows = self.table(name, **equal)
        return rows.iloc[0].dropna().to_dict() if len(rows) else {}

    def row_count(self, part: str) -> int:
        return int(self.first("statistics", part=part, column=self.target)["n"])

    def label(self, column: str) -> str:
        return with_unit(column, self.about.units.get(column))

    def importance_label(self, method: str) -> str:
        label = SENSITIVITY[method][0]
        return with_unit(label, self.unit) if "RMSE" in label else label

    def swept(self, model: str) -> list[str]:
        """Return the settings in which a model's trials differ."""
        trials = self.table("trials", model=model)
        if len(trials) < 2:
            return []
        named = trials.columns[3 : list(trials.columns).index("runs") + 1]
        return [name for name in named if trials[name].nunique(dropna=False) > 1]

    def leading_inputs(self, most: int) -> list[str]:
        """Return the inputs in the table's order, without the least important if too many."""
        inputs = self.about.inputs
        if len(inputs) <= most:
            return inputs
        ranks = self.table("sensitivity").groupby("input")["rank"].mean().dropna()
        kept = sorted(inputs, key=lambda name: ranks.get(name, len(inputs)))[:most]
        return [name for name in inputs if name in kept]


def data_sets(targets: list[Results]) -> list[list[Results]]:
    """Group the targets that share their rows and inputs, so that those are described once."""
    groups: dict[str, list[Results]] = {}
    for results in targets:
        described = results.table("statistics").drop(columns="target")
        inputs = described[described["column"] != results.target]
        groups.setdefault(repr((results.about.inputs, inputs.to_csv(index=False))), []).append(
            results
        )
    return list(groups.values())


def correlation_matrix(group: list[Results]) -> pd.DataFrame:
    """Return Pearson's r between the columns of one data set. Two targets have none."""
    pairs = pd.concat([results.table("correlations") for results in group])
    pairs = pairs.drop_duplicates(["column", "other"])
    matrix = pairs.pivot(index="column", columns="other", values="r")
    names = [*group[0].about.inputs, *(results.target for results in group)]
    names = [name for name in names if name in matrix.index]
    return matrix.reindex(index=names, columns=names).astype(float)


def described(group: list[Results], part: str) -> pd.DataFrame:
    """Return the statistics of one data set's numeric columns, indexed by column."""
    rows = pd.concat([results.table("statistics", part=part) for results in group])
    return rows.drop_duplicates("column").set_index("column")
