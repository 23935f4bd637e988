"""Whether a model's equation runs across a pole among the mixes that were searched."""

import numpy as np

from soilcli.design.space import Space
from soilcli.design.tested import take
from soilcli.expression.poles import Pole
from soilcli.models.fitted import FittedModel
from soilcli.models.predictor import Columns

_MAX_MIXES = 300  # With several varied inputs, a sample of the mixes is looked at.


def pole_among(model: FittedModel, space: Space, points: np.ndarray) -> Pole | None:
    for number, setting in enumerate(space.settings):
        its = points[points[:, -1] == number]
        if len(space.axes) > 1:
            its = np.random.default_rng(0).permutation(its)[:_MAX_MIXES]
        mixes = space.mixes(its)
        numbers = {name: mixes[name] for name in model.box}
        if len(its) and (pole := _pole_between(model, its, numbers, setting.levels, space.shape)):
            return pole
    return None


def _pole_between(
    model: FittedModel, points: np.ndarray, mixes: Columns, texts: dict[str, str], shape: np.ndarray
) -> Pole | None:
    """Return a pole that lies between two neighbouring mixes, if there is one.

    The box around all the mixes may hold a pole that they never pass, so it is halved repeatedly.
    """
    box = {name: (values.min(), values.max()) for name, values in mixes.items()}
    poles = [pole for pole in model.predictor.poles(box, texts) if pole.certain]
    if not poles or len(points) <= 2:
        return next(iter(poles), None)
    order = np.argsort(points[:, np.argmax(np.ptp(points, axis=0) / shape)])
    middle = len(order) // 2
    for half in (order[: middle + 1], order[middle:]):
        if pole := _pole_between(model, points[half], take(mixes, half), texts, shape):
            return pole
    return None
