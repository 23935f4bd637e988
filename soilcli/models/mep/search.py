"""One run of the search: drive the kernel in short slices, and decode the best chromosome."""

import time
from collections.abc import Sequence

import numpy as np

from soilcli.expression.compiled import COMPILED
from soilcli.expression.graph import Expression, apply, constant
from soilcli.models.mep.generations import advance
from soilcli.models.mep.layout import ADDRESS_BITS, ADDRESS_MASK, CONSTANT, SYMBOL_SHIFT, VARIABLE
from soilcli.models.mep.prepare import new_population, new_rows, new_state
from soilcli.models.mep.settings import MEPSettings

_SLICE_SECONDS = 0.05


class MEPSearch:
    """A population and its working memory. `mse` gets the best member's error by generation."""

    def __init__(
        self, settings: MEPSettings, X: np.ndarray, y: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.state = new_state(settings, X.shape[1], rng)
        self.rows = new_rows(self.state, X, y)
        self.population = new_population(settings, rng)
        self.mse = np.zeros(settings.generations)
        pairs = (settings.subpopulation_size + 1) // 2
        self.n_steps = settings.generations * settings.subpopulations * pairs

    def run(self) -> None:
        """Run every generation, in short calls so that Ctrl-C works. They change no result."""
        done, stride = 0, 1
        while done < self.n_steps:
            stop, began = min(done + stride, self.n_steps), time.perf_counter()
            advance(self.state, self.rows, self.population, self.mse, done, stop)
            quick = time.perf_counter() - began < _SLICE_SECONDS
            done, stride = stop, 2 * stride if quick else (stride + 1) // 2

    def best(self, features: Sequence[Expression]) -> Expression:
        """Return the best gene of the best member, once the search has run."""
        genes = self.state["genes"][0, : self.state["best"] + 1]
        return decode(genes, self.state["constants"][0], features)[-1]


def decode(
    genes: np.ndarray, constants: np.ndarray, features: Sequence[Expression]
) -> list[Expression]:
    """Return the expression of each gene."""
    terms: list[Expression] = []
    for gene in genes.tolist():
        symbol = gene >> SYMBOL_SHIFT
        if symbol >= VARIABLE:
            terms.append(features[symbol - VARIABLE])
        elif symbol >= CONSTANT:
            terms.append(constant(constants[symbol - CONSTANT]))
        else:
            operator = COMPILED[symbol]
            addresses = [gene & ADDRESS_MASK, (gene >> ADDRESS_BITS) & ADDRESS_MASK]
            terms.append(apply(operator.name, *(terms[a] for a in addresses[: operator.arity])))
    return terms
