"""The features and warps from which a fit starts, and how the features vary together."""

from collections.abc import Mapping

import numpy as np

from soilcli.models.gpr.forward import Feature, Warp, feature_values, filled, warped
from soilcli.models.training import frequent_levels
from soilcli.tabular.gaps import is_text

_INDICATOR = Warp(mean=-0.5, deviation=0.5)  # Maps 0 and 1 to -1 and 1.
_ZERO_SHIFT = 0.1  # Of its mean, added to an input that has zeros.
_SHRINKAGE = 0.1  # Of the features' correlations, which keeps their matrix invertible.
_FILLING_ROUNDS = 10


def starting_features(columns: Mapping[str, np.ndarray], curved: bool) -> list[Feature]:
    """Return a feature for each numeric input and each frequent level, unless it is constant."""
    features = []
    for name, column in columns.items():
        if is_text(column):
            levels = frequent_levels(column) if len(set(column)) > 1 else []
            features += [Feature(name, level, _INDICATOR, False) for level in levels]
        elif len(known := column[~np.isnan(column)]) and known.min() < known.max():
            features.append(
                Feature(name, None, _input_warp(known, curved), len(known) < len(column))
            )
    return features


def _input_warp(x: np.ndarray, curved: bool) -> Warp:
    """Start from the logarithm of an age or a stress, and the root of a dose that has zeros."""
    low, high = float(x.min()), float(x.max())
    if low < 0 or not curved:
        return standardised(Warp(-low, high - low), x)
    shift = _ZERO_SHIFT * float(x.mean()) if low == 0 else 0.0
    unit = float(x.mean()) + shift
    power = 0.5 if low == 0 else 0.0 if high >= 2 * low else 1.0
    return standardised(Warp(shift, unit, power, max((low + shift) / unit / 2, 1e-30)), x)


def target_warp(y: np.ndarray, power: float) -> Warp:
    """Return the warp of a target. Only power 1 suits one with negative values."""
    unit = float(np.abs(y).mean()) or 1.0
    if power == 1:
        return standardised(Warp(unit=unit), y)
    shift = 0.02 * unit if y.min() == 0 else 0.0
    return standardised(Warp(shift, unit, power, 1e-3 * (float(y.min()) + shift) / unit), y)


def standardised(warp: Warp, x: np.ndarray) -> Warp:
    values = warped(x[~np.isnan(x)], warp._replace(mean=0.0, deviation=1.0))
    deviation = float(values.std()) if np.ptp(values) > 0 else 1e-9
    return warp._replace(mean=float(values.mean()), deviation=deviation)


def feature_precision(columns: Mapping[str, np.ndarray], features: list[Feature]) -> np.ndarray:
    """Return the features' inverse covariance. Gaps are filled and it is estimated, in turns."""
    values, identity = feature_values(columns, features), np.eye(len(features))
    precision = identity
    for _ in range(_FILLING_ROUNDS if np.isnan(values).any() else 1):
        means, variances = filled(values, precision)
        moments = means.T @ means / len(values) + np.diag(variances.mean(axis=0))
        precision = np.linalg.inv((1 - _SHRINKAGE) * moments + _SHRINKAGE * identity)
    return precision
