import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose

from soilcli.expression.compiled import CODES
from soilcli.models.symbolic.functions import apply_function
from soilcli.models.symbolic.tree import ABS, EXP, LOG, POW, SQRT, SQUARE, TAN, TANH

SIZES = np.r_[np.geomspace(1e-50, 1e50, 254), np.geomspace(1e-7, 700, 255), 0, 1, np.inf]
X = np.r_[SIZES, -SIZES, np.full(16, np.nan)]
FUNCTIONS = {
    ABS: np.abs,
    EXP: np.exp,
    LOG: np.log,
    SQRT: np.sqrt,
    SQUARE: np.square,
    TAN: np.tan,
    TANH: np.tanh,
}


@njit
def apply_from_python(kind, exponent, x, result):
    apply_function(kind, exponent, x, result)


def applied(kind, x, exponent=0.0):
    result = np.empty_like(x)
    apply_from_python(kind, exponent, x, result)
    return result


@pytest.mark.parametrize("kind", FUNCTIONS)
def test_a_function_agrees_with_numpy_also_where_it_is_undefined(kind):
    with np.errstate(all="ignore"):
        assert_allclose(applied(kind, X), FUNCTIONS[kind](X), rtol=1e-10)


@pytest.mark.parametrize("exponent", [-3.0, -2.0, -0.2, 0.05, 1.7, 3.0, 4.0])
def test_a_power_agrees_with_numpy_also_for_a_negative_base(exponent):
    x = np.where(-np.inf == X, -2.0, X + 0.0)  # Without -0 and -inf, which have rules of their own.
    with np.errstate(all="ignore"):
        assert_allclose(applied(POW, x, exponent), np.power(x, exponent), rtol=1e-12)


@pytest.mark.parametrize("name", ["sin", "log10", "add"])
def test_an_operator_that_the_model_lacks_is_an_error(name):
    with pytest.raises(NotImplementedError, match="does not have this operator"):
        applied(np.int64(CODES[name]), X)
