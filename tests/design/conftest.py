from tests.analysis.conftest import modelled

__all__ = ["modelled"]
