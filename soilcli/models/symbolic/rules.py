"""The constraints for a table: the user's settings, and the default rules that its rows imply."""

import numpy as np

from soilcli.errors import SettingError
from soilcli.models.symbolic.curves import BATCH, FIRST, LAST, N_POINTS, Curves
from soilcli.models.symbolic.proof import MAX_CUTS, Constraints
from soilcli.models.symbolic.settings import MAX_SEARCH_ROWS, SymbolicSettings
from soilcli.models.symbolic.trends import plain_trends
from soilcli.models.symbolic.vector_ops import blank_vectors
from soilcli.models.training import TrainingData
from soilcli.tabular.vocabulary import may_be_zero

BOX_EXCURSION, CURVE_EXCURSION = 9.9, 4.5
"""How many of the target's ranges an equation may leave that range by: in the box, on a curve."""
LOG_EXCURSION = 1.25
"""Or by so many ranges of a fitted logarithm, so that a straight line in it is always allowed."""
MAX_LEVELS = 12
"""An input with no more values was set by the laboratory, and not found in the soil."""
N_ORDERED_ROWS = 64
"""How many of the rows that curves pass through are chosen for being unlike each other."""

_BELOW, _ABOVE = np.array([1, 0.7, 0.35, 0.1]), np.array([0.03, 0.08, 0.16, 0.35, 0.6, 0.9, 1])


def make_constraints(
    settings: SymbolicSettings, data: TrainingData, X: np.ndarray, y: np.ndarray, capacity: int
) -> Constraints:
    """`X` and `y` are the distinct rows of `data`."""
    if settings.positive and data.measured.mean() <= 0:
        raise SettingError(
            f"positive: {data.target} is not positive on average. Remove this setting.", "positive"
        )
    names = [feature.columns[0] for feature in data.features]
    trained = np.column_stack([X.min(axis=0), X.max(axis=0)])
    stated, used = trained.copy(), np.array(list(map(range_of_use, names, X.T)))
    for name, (low, high) in (settings.bounds or {}).items():
        j = names.index(name)
        stated[j] = used[j] = min(low, stated[j, 0]), max(high, stated[j, 1])
    signs = {"increasing": 1.0, "decreasing": -1.0, "": 0.0}
    directions = np.array([signs[(settings.monotonic or {}).get(name, "")] for name in names])
    not_negative = settings.positive is None and not data.logged and bool(data.y.min() >= 0)
    lowest, highest = _limits(data, CURVE_EXCURSION)
    limits = np.array(
        [0.0, -2 * np.ptp(data.y), highest] if not_negative else [lowest, lowest, highest]
    )
    # Evenly spaced rows, so that a large table takes no longer.
    kept = np.unique(np.linspace(0, len(y) - 1, MAX_SEARCH_ROWS).astype(int))
    curves = Curves(
        points=np.array(list(map(_curve_points, X.T, used))),
        rows=np.ascontiguousarray(_unlike_first(X[kept]).T),
        trends=np.where(directions, 0.0, plain_trends(X[kept], y[kept])),
        limits=limits,
        values=blank_vectors(2 * capacity + 1 + len(names), BATCH * N_POINTS),
    )
    return Constraints(
        trained=trained,
        limits=_limits(data, BOX_EXCURSION),
        stated=stated,
        positive=bool(settings.positive) and not data.logged,
        directions=directions,
        required=np.array(settings.required, str)[:, None] == np.array(names),
        used=used,
        not_negative=not_negative,
        curves=curves,
        span=float(np.ptp(data.y)),
        ranges=np.empty((capacity, 6)),
        pieces=np.empty((MAX_CUTS + 2, *trained.shape)),
    )


def range_of_use(name: str, values: np.ndarray) -> tuple[float, float]:
    """Return an input's range with as much again at each end, but without a change of sign.

    It reaches zero for what may be a dose or an age: by its name, as a few levels that span a
    factor of three, or as any values that span a factor of four.
    """
    low, high = float(values.min()), float(values.max())
    width = high - low
    if width == 0 or np.isin(values, (0, 1)).all():
        return low, high
    if low < 0:
        return low - width, high + width
    is_series = high >= 2.999 * low and len(np.unique(values)) <= MAX_LEVELS
    if is_series or high >= 3.999 * low or may_be_zero(name):
        return 0.0, high + width
    return max(low - width, low / 2), high + width


def _limits(data: TrainingData, excursion: float) -> np.ndarray:
    reach = excursion * np.ptp(data.y)
    low, high = data.y.min() - reach, data.y.max() + reach
    if data.logged:
        high = np.log(data.measured.max() + excursion * np.ptp(data.measured))
        high = max(high, data.y.max() + LOG_EXCURSION * np.ptp(data.y))
    return np.array([low, high])


def _curve_points(values: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Space the points more closely where the tested levels are close, as 1, 3 and 7 days are."""
    levels = np.unique(values)
    if len(levels) == 1 or np.isin(levels, (0, 1)).all():
        return np.zeros(N_POINTS)
    low, high = levels[0], levels[-1]
    places = ((levels - low) / (high - low) + np.linspace(0, 1, len(levels))) / 2
    inside = np.interp(np.linspace(0, 1, LAST - FIRST + 1), places, levels)
    return np.r_[low - _BELOW * (low - used[0]), inside, high + _ABOVE * (used[1] - high)]


def _unlike_first(X: np.ndarray) -> np.ndarray:
    """Put first the rows that are each farthest from those before, which show a fault soonest."""
    spans = np.ptp(X, axis=0)
    # Whole numbers, so that a change of units cannot decide between rows that are equally far.
    scaled = ((X - X.min(axis=0)) / np.where(spans > 0, spans, 1.0) * 1024 + 0.123).round()
    distance, order = np.sum((scaled - 512) ** 2, axis=1), []
    for _ in range(min(N_ORDERED_ROWS, len(X))):
        order.append(int(distance.argmax()))
        distance = np.minimum(distance, np.sum((scaled - scaled[order[-1]]) ** 2, axis=1))
    return X[list(dict.fromkeys([*order, *range(len(X))]))]
