"""The one search of a space of mixes, for a design, a front or the next tests.

A small space is tried whole. A larger one is sampled, and then new points are bred from the best
so far by differential evolution, whose steps follow the edge of the passing mixes. It needs no
gradient, so any model and any cost will do. Its seed is fixed, so an answer repeats.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from soilcli.design.space import Space
from soilcli.design.tested import take
from soilcli.models.predictor import Columns

Assess = Callable[[Columns], np.ndarray]
"""Returns (n_mixes, n_figures). A mix with a NaN is dropped."""
Rank = Callable[[np.ndarray], np.ndarray]
"""Returns the positions of the rows of figures, the best first."""

_WHOLE = 5000  # A space of up to so many points is tried whole.
_SAMPLE = 1400
_CHILDREN = 120
_PARENTS = 24


@dataclass(frozen=True)
class Trials:
    """The mixes that were allowed and assessed, the best first."""

    points: np.ndarray
    figures: np.ndarray

    def __len__(self) -> int:
        return len(self.points)


def search(space: Space, assess: Assess, rank: Rank, rounds: int) -> Trials:
    rng, shape = np.random.default_rng(0), space.shape
    seen: set[bytes] = set()
    points, figures = np.empty((0, len(shape)), dtype=int), None
    whole = math.prod(shape.tolist()) <= _WHOLE
    new = np.indices(shape.tolist()).reshape(len(shape), -1).T if whole else _sample(space, rng)
    for done in range(1 if whole else rounds + 1):
        if done:
            scale = 0.2 * 0.02 ** (done / rounds)
            # The first half follows several optima, and the second refines the best.
            parents = _spaced(points, shape, scale / 2) if 2 * done <= rounds else points[:_PARENTS]
            new = _children(parents, shape, scale, rng)
        keys = {point.tobytes(): at for at, point in enumerate(new)}
        new = new[[at for key, at in keys.items() if key not in seen]]
        seen.update(keys)
        mixes = space.mixes(new)
        if (allowed := space.allows(new, mixes)).any():
            found = assess(take(mixes, allowed))
            defined = ~np.isnan(found).any(axis=1)
            points = np.vstack([points, new[allowed][defined]])
            figures = np.vstack([found[:0] if figures is None else figures, found[defined]])
        if figures is None or not len(points):
            return Trials(points, np.empty((0, 0)))
        order = rank(figures)
        points, figures = points[order], figures[order]
    assert figures is not None
    return Trials(points, figures)


def _sample(space: Space, rng: np.random.Generator) -> np.ndarray:
    """Return tested mixes, points near and between them, and points anywhere."""
    shape, count = space.shape, _SAMPLE // 4
    tested = rng.permutation(space.tested_points())
    first, second = tested[rng.integers(len(tested), size=(2, count))]
    between = first + rng.random((count, 1)) * (second - first)
    between[:, -1] = first[:, -1]
    # Some of these pass the ends, and are clipped: the best mix often leaves out a binder.
    anywhere = rng.uniform(-0.15, 1.15, (count, len(shape))) * (shape - 1)
    near = _children(tested, shape, 0.15, rng, count, spread=0.0)
    return _on_lattice(np.vstack([tested[:count], between, near, anywhere]), shape)


def _spaced(points: np.ndarray, shape: np.ndarray, spacing: float) -> np.ndarray:
    """Return the best points that lie this far apart, as a share of the axes."""
    left, chosen = points[: 20 * _PARENTS], list[np.ndarray]()
    while len(left) and len(chosen) < _PARENTS:
        chosen.append(left[0])
        left = left[np.abs((left - left[0]) / shape).max(axis=1) > spacing]
    return np.array(chosen)


def _children(
    parents: np.ndarray,
    shape: np.ndarray,
    scale: float,
    rng: np.random.Generator,
    count: int = _CHILDREN,
    spread: float = 1.0,
) -> np.ndarray:
    """Add to a parent a share of the difference of two others, and noise on some axes."""
    base, first, second = parents[rng.integers(len(parents), size=(3, count))]
    sizes = np.maximum(scale * shape * rng.random((count, 1)), 0.7)
    noise = rng.normal(size=base.shape) * sizes * (rng.random(base.shape) < 0.5)
    step = spread * rng.random((count, 1)) * (first - second)
    return _on_lattice(base + step + noise, shape)


def _on_lattice(points: np.ndarray, shape: np.ndarray) -> np.ndarray:
    return np.clip(np.round(points), 0, shape - 1).astype(int)
