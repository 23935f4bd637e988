from tests.analysis.conftest import factorial, flyash_equations, modelled

__all__ = ["factorial", "flyash_equations", "modelled"]
