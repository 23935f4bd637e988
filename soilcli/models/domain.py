"""A model's applicability domain: the one test of whether a mix is like the tested ones.

`report/templates/domain.js` and `exports/excel_range.py` make the same test.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

from soilcli.models.inputs import Input
from soilcli.models.mixes import Mixes
from soilcli.models.predictor import Columns
from soilcli.tabular.gaps import is_missing

SAME_MIX = 0.01
"""A mix within this distance of a tested one is taken as tested, even if that one is unusual."""
FAR = "no tested mix is near"

_MAX_ALLOWANCE = 0.15  # The most by which an input may pass its tested range, as a share of it.
_END_MIXES = 6  # The allowance is the width that so many mixes take at that end of the range.
_MIN_RADIUS = 0.1
_MIN_EXPLAINED = 0.7  # The other inputs must explain this share of an input to constrain it.
_MAX_RELATIONS = 30
_ROUNDING = 0.01  # A relation is never tighter than this share of its input's range.
_USUAL = 0.98  # Limits follow this quantile of the tested mixes, so that a typo does not set them.
_SLACK = 1.4
_BY_CHANCE = 2.0  # Two inputs exclude each other if so many mixes would be expected to have both.
_MAX_STRAIN = 3.0


@dataclass(frozen=True)
class Relation:
    """A linear relation that the tested mixes keep: `low <= sum(weight * input) <= high`."""

    input: str
    """The input that the others determine. Its weight is 1."""
    weights: dict[str, float]
    low: float
    high: float

    @property
    def reason(self) -> str:
        return f"{self.input} does not fit the other inputs as it does in the tested mixes"

    def deviation(self, columns: Columns, limits: Mapping[str, list[float]]) -> np.ndarray:
        """Return how far each row is from the relation, where 1 is the limit.

        An input that a row lacks takes the value within its limits that fits best.
        """
        total: Any = -(self.low + self.high) / 2
        free: Any = 0.0
        with np.errstate(all="ignore"):
            for name, weight in self.weights.items():
                values = columns[name]
                if (gaps := np.isnan(values)).any():
                    low, high = limits[name]
                    values = np.where(gaps, (low + high) / 2, values)
                    free = free + gaps * abs(weight) * (high - low) / 2
                total = total + weight * values
            return (np.abs(total) - free) / ((self.high - self.low) / 2)

    def widened(self, factor: float) -> Self:
        extra = (factor - 1) * (self.high - self.low) / 2
        return replace(self, low=self.low - extra, high=self.high + extra)


@dataclass(frozen=True)
class RangeCheck:
    """The outcome of the test, for each row."""

    codes: np.ndarray
    """A position in `reasons`. 0 means in range."""
    reasons: list[str]
    nearest: np.ndarray
    """The position of the nearest tested mix among the domain's mixes."""
    distance: np.ndarray

    @property
    def in_range(self) -> np.ndarray:
        return self.codes == 0

    @property
    def reason(self) -> np.ndarray:
        return np.array(self.reasons, dtype=object)[self.codes]


@dataclass(frozen=True)
class Domain:
    """Without mixes, it tests each input against its own range alone."""

    mixes: Mixes = field(default_factory=Mixes)
    limits: dict[str, list[float]] = field(default_factory=dict)
    """Each numeric input's tested range, with an allowance where mixes thin out toward an end."""
    relations: list[Relation] = field(default_factory=list)
    radius: float = 0.0
    """The largest distance to a tested mix that is in range."""
    never_together: list[list[str]] = field(default_factory=list)
    """Pairs of inputs, such as two binders, of which every tested mix has at most one."""

    @classmethod
    def of(cls, columns: Columns, measured: np.ndarray, rows: np.ndarray) -> Self:
        """Return the domain of these training rows, which may have gaps."""
        mixes = Mixes.of(columns, measured, rows)
        limits = {name: _limits(mixes.columns[name]) for name in mixes.spans}
        relations = []
        for relation in _relations(mixes):
            # It was fitted to the complete mixes, and must hold for those with gaps too.
            usual = float(np.quantile(relation.deviation(mixes.columns, limits), _USUAL))
            relations.append(relation.widened(max(1.0, _SLACK * usual)))
        stored = mixes.stored()
        return cls(stored, limits, relations, _radius(stored), _never_together(mixes))

    def with_rows(self, columns: Columns, measured: np.ndarray, rows: np.ndarray) -> Self:
        """Return the domain that also holds these tested rows."""
        limits = {
            name: [float(end([*ends, *columns[name]])) for end in (np.nanmin, np.nanmax)]
            for name, ends in self.limits.items()
        }
        # Another soil may strain a relation, but a row that breaks it is more likely a mistake.
        needed = (_SLACK * float(r.deviation(columns, limits).max()) for r in self.relations)
        relations = [
            relation.widened(min(max(factor, 1.0), _MAX_STRAIN))
            for relation, factor in zip(self.relations, needed, strict=True)
        ]
        mixes = self.mixes.joined(Mixes.of(columns, measured, rows))
        pairs = [pair for pair in self.never_together if not _has_both(columns, pair).any()]
        return replace(self, mixes=mixes, limits=limits, relations=relations, never_together=pairs)

    def limits_of(self, column: Input) -> list[Any]:
        return self.limits.get(column.name, [column.low, column.high])

    def judge(self, inputs: Sequence[Input], columns: Columns) -> RangeCheck:
        """Test each row, on the inputs that it has. The first test that fails gives the reason."""
        nearest, distance = self.mixes.nearest(columns)
        codes, reasons = np.zeros(len(nearest), dtype=np.int32), [""]
        for reason, fails in self._failures(inputs, columns, distance):
            if fails.any():
                codes[fails & (codes == 0)] = len(reasons)
                reasons.append(reason)
        return RangeCheck(codes, reasons, nearest, distance)

    def to_data(self) -> dict[str, Any]:
        relations = [asdict(relation) for relation in self.relations]
        return vars(self) | {"mixes": self.mixes.to_data(), "relations": relations}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        relations = [Relation(**relation) for relation in data["relations"]]
        return cls(
            Mixes.from_data(data["mixes"]),
            data["limits"],
            relations,
            data["radius"],
            data["never_together"],
        )

    def _failures(
        self, inputs: Sequence[Input], columns: Columns, distance: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray]]:
        for column in inputs:
            values = columns[column.name]
            if column.fill is None:
                yield f"{column.name} is missing", is_missing(values)
            if column.levels is None:
                low, high = self.limits_of(column)
                yield outside_reason(column), (values < low) | (values > high)
            else:
                tested = [level for level in column.levels if level not in column.pooled]
                yield outside_reason(column), ~np.isin(values, ["", *tested])
        for pair in self.never_together:
            yield together_reason(pair), _has_both(columns, pair)
        if self.relations:
            worst, excess = np.zeros(len(distance), dtype=int), np.ones(len(distance))
            for number, relation in enumerate(self.relations, 1):
                deviation = relation.deviation(columns, self.limits)
                # Inputs of one exact relation deviate equally. Rounding must not pick among them.
                worse = deviation > excess * 1.000001
                worst[worse], excess[worse] = number, deviation[worse]
            for number, relation in enumerate(self.relations, 1):
                yield relation.reason, (worst == number) & (distance > SAME_MIX)
        if (far := distance > self.radius).any():
            rows = {name: column[far] for name, column in columns.items()}
            far[far] = self.mixes.beyond_levels(rows, distance[far]) > self.radius
            yield FAR, far


def outside_reason(column: Input) -> str:
    if column.levels is not None:
        return f"too few tested rows have this {column.name}"
    return f"{column.name} is outside its tested range of {column.low:.6g} to {column.high:.6g}"


def together_reason(pair: Sequence[str]) -> str:
    return f"no tested mix has both {pair[0]} and {pair[1]}"


def _has_both(columns: Columns, pair: Sequence[str]) -> np.ndarray:
    return (columns[pair[0]] > 0) & (columns[pair[1]] > 0)


def _never_together(mixes: Mixes) -> list[list[str]]:
    """Return the pairs that chance would often have brought together, and that never were."""
    names = [name for name in mixes.spans if np.nanmin(mixes.columns[name]) == 0]
    if len(names) < 2:
        return []
    values = np.array([mixes.columns[name] for name in names])
    used, given = (values > 0).astype(float), np.isfinite(values).astype(float)
    counts = used @ given.T  # Of the mixes that use one input, those with a value for the other.
    by_chance = counts * counts.T / np.maximum(given @ given.T, 1)
    pairs = np.argwhere(np.triu((used @ used.T == 0) & (by_chance >= _BY_CHANCE)))
    return [[names[first], names[second]] for first, second in pairs]


def _limits(values: np.ndarray) -> list[float]:
    """Widen a range by the spacing of the mixes at each end.

    Of n mixes that were sampled, the next one passes each end of each input once in n times. An
    end that many mixes share was chosen by design, and gets no allowance.
    """
    values = np.sort(values[~np.isnan(values)])
    low, high = values[0], values[-1]
    inward = min(_END_MIXES - 1, len(values) // 10)
    most = _MAX_ALLOWANCE * (high - low)
    below = low - min(values[inward] - low, most)
    above = high + min(high - values[-1 - inward], most)
    return [float(max(below, 0.0) if low >= 0 else below), float(above)]


def _relations(mixes: Mixes) -> list[Relation]:
    """Regress each numeric input on the others, and keep the regressions that constrain it."""
    names = list(mixes.spans)
    # The inputs with most gaps are left out until enough mixes are complete.
    by_gaps = sorted(names, key=lambda name: np.isnan(mixes.columns[name]).sum())
    complete = np.ones(len(mixes), dtype=bool)
    for count, name in enumerate(by_gaps, 1):
        both = complete & ~np.isnan(mixes.columns[name])
        if both.sum() < max(count + 3, len(mixes) / 3):
            names.remove(name)
        else:
            complete = both
    if len(names) < 2:
        return []
    spans = np.array([mixes.spans[name] for name in names])
    values = np.column_stack([mixes.columns[name][complete] for name in names])
    (n, d), mean = values.shape, values.mean(axis=0)
    centred = (values - mean) / spans
    # The small diagonal keeps the matrix invertible where a relation is exact.
    precision = np.linalg.inv(centred.T @ centred / n + 1e-7 * np.eye(d))
    slopes = precision / precision.diagonal()
    residuals = np.abs(centred @ slopes)
    variances = (residuals**2).mean(axis=0)
    unexplained = variances / np.maximum(centred.var(axis=0), 1e-300)
    # A new mix lies farther from a regression than the mixes that it was fitted to.
    usual = np.maximum(np.quantile(residuals, _USUAL, axis=0), 2.5 * np.sqrt(variances))
    rooms = np.maximum(_SLACK * usual * n / (n - d), _ROUNDING) * spans
    relations = []
    for at in sorted(np.argsort(unexplained, kind="stable")[:_MAX_RELATIONS]):
        if centred[:, at].any() and unexplained[at] * n / (n - d) <= 1 - _MIN_EXPLAINED:
            weights = slopes[:, at] * spans[at] / spans
            centre, room = float(mean @ weights), float(rooms[at])
            by_name = dict(zip(names, weights.tolist(), strict=True))
            relations.append(Relation(names[at], by_name, centre - room, centre + room))
    return relations


def _radius(mixes: Mixes) -> float:
    """Return a little more than the usual distance from a tested mix to the nearest other one."""
    spacing = mixes.nearest(mixes.columns, skip=np.arange(len(mixes)))[1]
    return max(_SLACK * float(np.quantile(spacing, _USUAL)), _MIN_RADIUS)
