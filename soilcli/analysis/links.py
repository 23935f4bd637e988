"""Changes some inputs of tested mixes, and moves with them the inputs that depend on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from soilcli.analysis.dependence import Curve, Total, find_curve, find_totals
from soilcli.analysis.statistics import varying
from soilcli.models.predictor import Columns

_NOTICEABLE = 0.02  # An input has moved if it changes by this share of its range.


@dataclass(frozen=True)
class Derived:
    """An input that is worked out from a total of the inputs, or of their logarithms."""

    name: str
    total: Total
    logged: bool

    def after(self, old: Columns, new: Columns) -> np.ndarray:
        """Keep each mix's own total, so that its rounding and its gaps do not matter."""
        changes = {
            name: np.nan_to_num(
                np.log(new[name] / old[name]) if self.logged else new[name] - old[name]
            )
            for name in self.total.weights
        }
        change = replace(self.total, value=0.0).solved(self.name, changes)
        return old[self.name] * np.exp(change) if self.logged else old[self.name] + change


@dataclass(frozen=True)
class Move:
    tested: pd.DataFrame
    curves: dict[str, Curve]
    derived: list[Derived]

    def of(self, mixes: Columns, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return these mixes with new values of the varied inputs."""
        moved = {**mixes, **values}
        with np.errstate(all="ignore"):
            for name, curve in self.curves.items():
                before, after, tested = curve.at(mixes), curve.at(moved), self.tested[name]
                # A mix stays as far from the curve as it was: by a factor, if it cannot be zero.
                old = mixes[name]
                new = old * after / before if tested.min() > 0 else old + after - before
                moved[name] = new.clip(tested.min(), tested.max())
            for derived in reversed(self.derived):
                moved[derived.name] = derived.after(mixes, moved)
        return moved

    def others(self, mixes: Columns, moved: Columns) -> list[str]:
        """Return the dependent inputs that have changed noticeably."""
        names = {*self.curves, *(derived.name for derived in self.derived)}
        return [
            str(name)
            for name, tested in self.tested.items()
            if name in names
            and (
                np.abs(moved[name] - mixes[name]) > _NOTICEABLE * (tested.max() - tested.min())
            ).any()
        ]


class Links:
    """The ways in which the numeric inputs of the tested mixes depend on each other."""

    def __init__(self, mixes: Columns) -> None:
        self.tested = varying(pd.DataFrame(mixes))

    @cached_property
    def _totals(self) -> list[tuple[Total, pd.DataFrame]]:
        """Each total with its rows. A ratio or a product is a total of logarithms."""
        logs = self.tested.loc[:, self.tested.min() > 0].apply(np.log)
        return [(total, rows) for rows in (self.tested, logs) for total in find_totals(rows)]

    def move(self, varied: Sequence[str]) -> Move:
        """Keep the exact totals first, then the curves, and then the approximate totals."""
        derived = self._derived([pair for pair in self._totals if not pair[0].scatter], [], varied)
        free = self.tested.columns.drop([*varied, *(each.name for each in derived)])
        curves = {name: c for name in free if (c := find_curve(name, varied, self.tested))}
        rough = [pair for pair in self._totals if pair[0].scatter]
        return Move(self.tested, curves, self._derived(rough, derived, [*varied, *curves]))

    def _derived(
        self, totals: list[tuple[Total, pd.DataFrame]], derived: list[Derived], taken: Sequence[str]
    ) -> list[Derived]:
        """Add for each total the input that is worked out from the others."""
        derived = list(derived)
        for total, rows in totals:
            logged = rows is not self.tested
            for earlier in derived:
                if earlier.logged == logged:
                    total = total.without(earlier.name, earlier.total)
            if any(earlier.name in total.weights for earlier in derived) and total.scatter:
                continue
            used = {*taken, *(each.name for each in derived)}
            free = [name for name in total.weights if name not in used and total.gives(name, rows)]
            if free:
                # The largest share, such as the soil, takes up what the binders leave. A ratio
                # has more distinct values than its parts.
                sizes = rows[free].nunique() if logged else rows[free].mean().abs()
                name = str(sizes[::-1].idxmax())
                # A ratio of shares is worked out after the shares.
                place = 0 if logged and not total.scatter else len(derived)
                derived.insert(place, Derived(name, total, logged))
        return derived
