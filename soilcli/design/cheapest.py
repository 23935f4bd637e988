"""The cheapest mix that meets the requirements, among mixes like the tested ones."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from soilcli.design import answer
from soilcli.design.basis import Basis
from soilcli.design.described import Mix, TestedMix, describe, passing_tested
from soilcli.design.front import compromises
from soilcli.design.poles import pole_among
from soilcli.design.requirements import least_margin
from soilcli.design.search import search
from soilcli.design.sections import CrossSection, sections_through
from soilcli.design.space import Source, Space
from soilcli.errors import InputError
from soilcli.models.predictor import Columns

FRONT_MIXES = 10
_ROUNDS = 26  # For each cost.
_FRONT_PARENTS = 24
_NEAR_MISSES = 8


@dataclass(frozen=True)
class Design:
    basis: Basis = field(repr=False)
    message: str
    """The answer, or why there is none."""
    sources: dict[str, Source]
    """How each input was set."""
    cheapest_tested: TestedMix | None
    sections: list[CrossSection] = field(repr=False)
    """The predictions along each varied input, for the chart."""
    notes: list[str] = field(default_factory=list)
    proposal: Mix | None = None
    """With two costs, it is the end of the front at which the first is least."""
    strongest: Mix | None = None
    """The mix that comes nearest. It is given only when the requirements cannot be met."""
    front: list[Mix] = field(default_factory=list)
    """With two costs: the best compromises, by rising first cost."""

    @property
    def shown(self) -> Mix | None:
        return self.proposal or self.strongest

    def table(self) -> pd.DataFrame:
        """Return a row for the proposal, or for each mix of the front."""
        rows = []
        for mix in self.front or filter(None, [self.proposal]):
            results: dict[str, float | None] = {**mix.costs}
            for found in mix.predictions:
                for part in ("predicted", "lower", "upper"):
                    results.setdefault(f"{part} {found.target}", getattr(found, part))
            rows.append(mix.inputs | results | {"chance": mix.chance} | mix.inputs)
        return pd.DataFrame(rows, columns=None if rows else list(self.basis.inputs))


def cheapest_mix(basis: Basis) -> Design:
    _check(basis)
    space = Space(basis)
    tested, rounds = next(iter(passing_tested(space)), None), _ROUNDS * len(basis.costs)
    trials = search(space, partial(_figures, basis), _rank, rounds)
    if not len(trials) and (held := space.values_of_nearest_row()):
        # The middle values of the held inputs need not make a mix that was ever tested.
        space = Space(basis, held=held)
        trials = search(space, partial(_figures, basis), _rank, rounds)
    sections = sections_through(space, trials.points[0]) if len(trials) else []
    design = Design(basis, "", space.sources, tested, sections)
    poles = ((model, pole_among(model, space, trials.points)) for model in basis.models)
    if refusal := answer.refusal(space, poles, has_mixes=len(trials) > 0):
        return replace(design, message=refusal)
    best = space.mixes(trials.points[:1])
    mix, passes = describe(basis, best)[0], trials.figures[:, -1] >= 0
    notes = answer.notes(space, best, mix, sections, tested)
    if not passes[0]:
        return replace(design, message=answer.shortfall(space, best), notes=notes, strongest=mix)
    front = []
    if len(basis.costs) > 1:
        chosen = compromises(trials.figures[passes, :2], FRONT_MIXES)
        front = describe(basis, space.mixes(trials.points[passes][chosen]))
    message = answer.success(space, mix, front)
    return replace(design, message=message, notes=notes, proposal=mix, front=front)


def _check(basis: Basis) -> None:
    if not basis.requirements:
        raise InputError("Say what the mix must reach, with --at-least or --at-most.")
    if not basis.costs:
        raise InputError("Say what to keep low, with --minimise: an input, or a cost.")
    for model in basis.models:
        if basis.request.bound == "lower" and model.interval is None:
            raise InputError(
                f"The model {model.name!r} has no prediction interval, and so no lower bound. "
                "Choose a validated model with --model, or design without a margin by "
                "--bound predicted."
            )


def _figures(basis: Basis, mixes: Columns) -> np.ndarray:
    """Return each cost, and then the worst margin."""
    margins = least_margin(basis.requirements, basis.outcomes(mixes))
    return np.column_stack([basis.costs_of(mixes), margins])


def _rank(figures: np.ndarray) -> np.ndarray:
    """Rank passing mixes by cost and then by margin, and the others by their shortfall."""
    costs, margins = figures[:, :-1].round(10), figures[:, -1]
    order = np.lexsort([-margins, *costs.T[::-1], -np.minimum(margins, 0)])
    passes = margins[order] >= 0
    if not passes[0]:
        return order
    if costs.shape[1] > 1:
        leaders = order[passes][compromises(costs[order[passes]], _FRONT_PARENTS)]
    else:
        # A cheaper mix that nearly passes may lie beside a better optimum that no sample has hit.
        cheaper = order[costs[order, 0] < costs[order[0], 0]]
        near = compromises(np.column_stack([costs[cheaper], -margins[cheaper]]), _FRONT_PARENTS)
        leaders = np.append(order[0], cheaper[near[::-1][:_NEAR_MISSES]])
    return np.concatenate([leaders, order[~np.isin(order, leaders)]])
