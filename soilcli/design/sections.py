"""The predictions along each varied input, through one mix. The other varied inputs stay."""

from dataclasses import dataclass

import numpy as np

from soilcli.design.requirements import Outcome, least_margin
from soilcli.design.space import Space

_MAX_VALUES = 2000
_MAX_VALUES_OF_SEVERAL = 120


@dataclass(frozen=True)
class CrossSection:
    input: str
    stepped: bool
    """Whether the model jumps along it, so that only tested values were tried."""
    mixes: dict[str, np.ndarray]
    allowed: np.ndarray
    """Whether each mix is like the tested ones."""
    passes: np.ndarray
    outcomes: list[Outcome]

    @property
    def values(self) -> np.ndarray:
        return self.mixes[self.input]


def sections_through(space: Space, point: np.ndarray) -> list[CrossSection]:
    most = _MAX_VALUES if len(space.axes) == 1 else _MAX_VALUES_OF_SEVERAL
    sections = []
    for at, (name, values) in enumerate(space.axes.items()):
        last = len(values) - 1
        positions = np.unique([*range(0, last, 1 + last // (most + 2)), point[at], last])
        points = np.tile(point, (len(positions), 1))
        points[:, at] = positions
        mixes = space.mixes(points)
        allowed, outcomes = space.allows(points, mixes), space.basis.outcomes(mixes)
        passes = allowed & (least_margin(space.basis.requirements, outcomes) >= 0)
        sections.append(CrossSection(name, name in space.stepped, mixes, allowed, passes, outcomes))
    return sections
