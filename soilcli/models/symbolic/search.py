"""The search: separate archives evolve, the better ones go on, and all end in one front."""

from dataclasses import dataclass, replace

import numpy as np

from soilcli.models.symbolic.atoms import make_atoms
from soilcli.models.symbolic.evolution import Archive, Space, evolve
from soilcli.models.symbolic.fitting import fit, left_out_error, make_solver
from soilcli.models.symbolic.task import Task
from soilcli.models.symbolic.tree import NONE, ROOT, TERM, Tree, append, arrange, blank

K = np.array([0.65, 0.3, 4, 2, 8, 32, 2, 1.3, 1.0, 8, 2e-3, 1.0, 0.0, 1e-4])
P = dict(slots=4, islands=4, share=0.5, price=1.5)
ROUND = 500
EXACT = 1e-14


@dataclass(frozen=True)
class Found:
    trees: list[Tree]
    n_evaluations: int
    history: list[float]


def price(n_rows: int) -> float:
    return P["price"] / n_rows


def search(task: Task, budget: int, seconds: float | None, rng: np.random.Generator) -> Found:
    boxes = {name: _coarse(getattr(task.demands, name)) for name in ("trained", "stated", "nearby")}
    task = replace(
        task, X=_coarse(task.X), y=_coarse(task.y), demands=task.demands._replace(**boxes)
    )
    rows, solver = task.rows(), make_solver(task.capacity)
    atoms = make_atoms(rows, task.demands.nearby, task.allowed, rng)
    space = Space(
        task.allowed,
        task.logged,
        price(len(task.y)),
        EXACT * task.spread,
        blank(2, task.capacity),
        np.zeros(task.capacity, np.int64),
        K,
    )
    mean = blank(task.max_size + 4)
    append(mean, ROOT, TERM, NONE, 0.0)
    arrange(mean, space.scratch[0])
    fit(mean, rows, solver, np.inf, 1, 0.0)

    def new():
        shape = (task.max_size + 1, P["slots"])
        archive = Archive(
            blank(*shape, len(mean)),
            np.full(shape, np.inf),
            np.zeros(shape, np.int64),
            np.zeros(2**20 + 7, np.uint8),
        )
        archive.trees[1, 0], archive.losses[1, 0] = mean, left_out_error(mean, rows, solver)
        return archive

    def run(archive, n):
        for start in range(0, n, ROUND):
            draws = rng.random(ROUND * 24)
            draws[0] = 0
            evolve(archive, space, atoms, rows, solver, task.demands, draws, min(ROUND, n - start))

    islands = [new() for _ in range(P["islands"])]
    for island in islands:
        run(island, int(budget * P["share"] / len(islands)))
    losses = np.concatenate([i.losses for i in islands], axis=1)
    order = np.argsort(losses, axis=1, kind="stable")[:, : P["slots"]]
    sizes = np.arange(len(order))[:, None]
    merged = Archive(
        *(
            np.ascontiguousarray(np.concatenate([i[k] for i in islands], axis=1)[sizes, order])
            for k in range(3)
        ),
        np.zeros(2**20 + 7, np.uint8),
    )
    run(merged, budget - int(budget * P["share"]))
    trees, lowest = [mean], merged.losses[1, 0]
    for size in range(2, len(order)):
        slot = merged.losses[size].argmin()
        if merged.losses[size, slot] < lowest:
            lowest = merged.losses[size, slot]
            trees.append(merged.trees[size, slot].copy())
    return Found(trees, budget, [])


def _coarse(values: np.ndarray) -> np.ndarray:
    """Drop the last bits, in which a change of units shows and would send the search elsewhere."""
    fraction, exponent = np.frexp(values)
    return np.ldexp(np.round(fraction * 2**32) / 2**32, exponent)
