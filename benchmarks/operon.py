"""Operon, the peer that the equation searches are measured against."""


def operon_regressor(seed: int, **overrides):
    """Return Operon with the benchmarks' settings, on one thread. It needs `pyoperon`."""
    from pyoperon.sklearn import SymbolicRegressor

    settings = {
        "allowed_symbols": "add,sub,mul,div,sqrt,log,exp,square,constant,variable",
        "objectives": ["r2", "length"],
        "optimizer": "lm",
        "optimizer_iterations": 3,
        "max_length": 20,
        "population_size": 1000,
        "max_evaluations": 500_000,
        "model_selection_criterion": "bayesian_information_criterion",
        "n_threads": 1,
        "random_state": seed,
    }
    return SymbolicRegressor(**settings | overrides)
