import pytest
from hypothesis import given
from hypothesis import strategies as st

from soilcli.render.words import number, plain, with_unit


@given(st.floats(-1e300, 1e300))
def test_a_printed_number_reads_back_to_four_digits(value):
    assert float(number(value).replace("−", "-")) == pytest.approx(value, rel=5.1e-4, abs=1e-320)


@pytest.mark.parametrize(
    ("value", "text"), [(100, "100"), (0.25, "0.25"), (2e-9, "2e−9"), (-1.5e10, "−1.5e10")]
)
def test_a_given_number_has_no_padding(value, text):
    assert plain(value) == text


def test_a_unit_is_not_written_twice():
    assert with_unit("UCS", "kPa") == with_unit("UCS (kPa)", "kPa") == "UCS (kPa)"
    assert with_unit("days", "days") == "days"
    assert with_unit("Nitrogen", "N") == "Nitrogen (N)"
