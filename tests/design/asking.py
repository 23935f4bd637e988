"""Designs with models that a test has built, and so without a run folder."""

from soilcli.design.basis import Basis
from soilcli.design.cheapest import cheapest_mix
from soilcli.design.request import Request
from soilcli.design.tested import TestedRows
from soilcli.design.trust import ModelChoice
from soilcli.models.interval import Interval

TEN = Interval(0.9, 10.0)


def basis_of(*modelled, rivals=(), **keys):
    """Each of `modelled` is a model and its rows. A bare limit is on the first one's target."""
    for key in ("at_least", "at_most"):
        if isinstance(keys.get(key), int | float):
            keys[key] = {modelled[0][0].target: keys[key]}
    rows = modelled[0][1].assign(**{m.target: table[m.target] for m, table in modelled})
    choices = [ModelChoice(model, rivals=list(rivals)) for model, _ in modelled]
    return Basis.of(Request.of(**keys), choices, TestedRows.of(rows))


def designed(*modelled, **keys):
    return cheapest_mix(basis_of(*modelled, **keys))
