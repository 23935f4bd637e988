"""One target's share of a run folder, which is what most figures and tables are made from."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from soilcli.analysis.sensitivity.registry import METHODS
from soilcli.folder.run import Run
from soilcli.models.fitted import FittedModel
from soilcli.phrases import withheld_by
from soilcli.render.table import whole
from soilcli.render.words import setting_text, with_unit
from soilcli.report.noise import without_noise
from soilcli.results.rows import TargetRows

PARTS = {"train": "Training", "validation": "Validation", "test": "Test", "all": "All"}
_CROSS_VALIDATED_PARTS = PARTS | {"train": "Fitted", "test": "Cross-validated"}


class TargetView:
    """Reads the rows and models of one target from a run folder."""

    def __init__(self, run: Run, target: str, every_model: bool = False) -> None:
        self.run = run
        self.target = target
        self.about = run.record.targets[target]
        self.unit = self.about.units.get(target)
        self.split = next(iter(self.about.splits))  # The run's own way of splitting.
        self._every_model = every_model
        self._fitted: dict[str, FittedModel] = {}
        self._tables: dict[str, pd.DataFrame] = {}
        self._records: dict[str, list[dict[Any, Any]]] = {}

    @cached_property
    def models(self) -> list[str]:
        """The models that were fitted, in the config's order."""
        return self.run.models(self.target)

    @cached_property
    def rows(self) -> TargetRows:
        return self.run.rows(self.target)

    @property
    def cross_validated(self) -> bool:
        """Whether every row was tested in a fold, and the models were then fitted on all rows."""
        return self.rows.cross_validated

    def part_name(self, part: str) -> str:
        return (_CROSS_VALIDATED_PARTS if self.cross_validated else PARTS)[part]

    @property
    def test_rows(self) -> str:
        """What a sentence calls the rows that gave the test error."""
        return "cross-validated rows" if self.cross_validated else "test rows"

    def tested_on(self, split: str | None = None) -> str:
        """Return what a way of splitting withholds, such as `a new mix`. By default the run's."""
        split = split or self.split
        if split == "random" and self.cross_validated:  # Then no two rows have equal inputs.
            return "a new mix"
        keys = self.run.config["split"]
        return withheld_by(split, keys.get("group"), keys.get("column"))

    @cached_property
    def headline(self) -> dict[Any, Any]:
        """The `rmse`, `r2` and `n` that stand for the target, with the cost of choosing a model."""
        tested = self.first("metrics", model=self.about.recommended, part="test")
        return self.first("verdicts") or tested

    def error_of(self, model: str | None) -> float | None:
        """Return the RMSE to quote for a model: for the first, that of the headline."""
        if model == self.about.recommended:
            return self.headline.get("rmse")
        return self.first("metrics", model=model, part="test").get("rmse")

    def beats_the_mean(self, model: str) -> bool:
        return bool(self.first("ranking", model=model).get("beats_the_mean"))

    @property
    def usable(self) -> bool:
        """Whether the first model of the ranking may be called recommended."""
        best = self.about.recommended
        return best is not None and self.about.verdict != "not usable" and self.beats_the_mean(best)

    @property
    def ranked_equations(self) -> list[str]:
        """The models that have an equation, in the order of the ranking."""
        ranked = self.table("ranking").sort_values("rank")["model"]
        return list(ranked[ranked.isin(self.table("equations")["model"])])

    @cached_property
    def leading_equation(self) -> str | None:
        """The first of those that beats the mean."""
        return next(filter(self.beats_the_mean, self.ranked_equations * self.usable), None)

    @property
    def draws_every_model(self) -> bool:
        return self._every_model or bool(self.run.config.get("paper"))

    @property
    def drawn_models(self) -> list[str]:
        """The models that get panels of their own: the leading ones, or in a study all."""
        if self.draws_every_model:
            return self.models
        return list(filter(None, dict.fromkeys([self.about.recommended, self.leading_equation])))

    def model_folder(self, model: str) -> Path:
        """Return the folder of a model's files, relative to the run folder."""
        return self.run.model_path(self.target, model).relative_to(self.run.path)

    @property
    def log(self) -> bool:
        """Whether the target is fitted, and so drawn, on a logarithmic scale."""
        transform = self.run.config.get("transform")
        return (transform.get(self.target) if isinstance(transform, dict) else transform) == "log"

    def fitted(self, model: str) -> FittedModel:
        if model not in self._fitted:
            self._fitted[model] = self.run.model(self.target, model)
        return self._fitted[model]

    def chosen_settings(self, model: str) -> dict[str, Any]:
        """Return the settings that a model was fitted with: in a sweep, the chosen trial's."""
        return self.run.settings_of(self.target, model)

    def model_type(self, model: str) -> str:
        return self.first("ranking", model=model)["type"]

    def is_log(self, model: str) -> bool:
        return self.first("ranking", model=model)["transform"] == "log"

    def pole_messages(self, model: str) -> list[str]:
        return [f"{model}: {message}" for message in self.table("poles", model=model)["message"]]

    def table(self, name: str, **equal: Any) -> pd.DataFrame:
        """Return this target's rows of a result table, where these columns have these values."""
        if name not in self._tables:
            frame, scale = self.run.table(name), float(self.rows.frame[self.target].std())
            self._tables[name] = without_noise(name, frame[frame["target"] == self.target], scale)
        frame = self._tables[name]
        for column, value in equal.items():
            frame = frame[(frame[column] == value).to_numpy(bool)]
        return frame

    def first(self, name: str, **equal: Any) -> dict[Any, Any]:
        """Return the first such row without its empty cells, or nothing."""
        if name not in self._records:  # A search in plain rows is far quicker than in a frame.
            self._records[name] = self.table(name).to_dict("records")
        rows = (row for row in self._records[name] if equal.items() <= row.items())
        return {column: value for column, value in next(rows, {}).items() if pd.notna(value)}

    def row_count(self, part: str) -> int:
        return int(self.first("statistics", part=part, column=self.target)["n"])

    def label(self, column: str) -> str:
        return with_unit(column, self.about.units.get(column))

    def importance_label(self, method: str) -> str:
        entry = METHODS[method]
        return with_unit(entry.label, self.unit if entry.in_target_units else None)

    def swept(self, model: str) -> list[str]:
        """Return the settings in which a model's trials differ."""
        trials = self.table("trials", model=model)
        named = set(self.table("settings", model=model, swept=True)["setting"])
        return [name for name in trials if name in named and trials[name].nunique(dropna=False) > 1]

    @property
    def inputs_by_importance(self) -> list[str]:
        ranks = self.table("sensitivity").groupby("input")["rank"].mean().dropna()
        return sorted(self.about.inputs, key=lambda name: ranks.get(name, len(self.about.inputs)))

    def leading_inputs(self, most: int) -> list[str]:
        """Return the inputs in the table's order, without the least important if too many."""
        kept = self.inputs_by_importance[:most]
        return [name for name in self.about.inputs if name in kept]


def cells(table: pd.DataFrame, columns: list[str]) -> list[list[Any]]:
    """Return these columns as the rows of a shown table."""
    return [list(row) for row in table[columns].itertuples(index=False)]


def swept_texts(values: pd.Series) -> list[str]:
    """Write a column of `trials.csv`, in which a gap has made floats of whole numbers."""
    exact = values.tolist()
    if not any(isinstance(value, float) and value % 1 > 0 for value in exact):
        exact = list(map(whole, exact))
    return list(map(setting_text, exact))


def paper_numbers(run: Run) -> dict[str, str]:
    """Return the number that the paper gives each table, by the table's key."""
    return (run.config.get("paper") or {}).get("tables", {})


def data_sets(targets: list[TargetView]) -> list[list[TargetView]]:
    """Group the targets that share their rows and inputs, so that those are described once."""
    groups: dict[str, list[TargetView]] = {}
    for results in targets:
        described = results.table("statistics").drop(columns="target")
        inputs = described[described["column"] != results.target]
        key = repr((results.about.inputs, inputs.to_csv(index=False)))
        groups.setdefault(key, []).append(results)
    return list(groups.values())


def correlation_matrix(group: list[TargetView]) -> pd.DataFrame:
    """Return Pearson's r between the columns of one data set. Two targets have none."""
    pairs = pd.concat([results.table("correlations") for results in group])
    pairs = pairs.drop_duplicates(["column", "other"])
    matrix = pairs.pivot(index="column", columns="other", values="r")
    names = [*group[0].about.inputs, *(results.target for results in group)]
    names = [name for name in names if name in matrix.index]
    return matrix.reindex(index=names, columns=names).astype(float)


def described(group: list[TargetView], part: str) -> pd.DataFrame:
    """Return the statistics of one data set's numeric columns, indexed by column."""
    rows = pd.concat([results.table("statistics", part=part) for results in group])
    return rows.drop_duplicates("column").set_index("column")
