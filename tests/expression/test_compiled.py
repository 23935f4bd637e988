import errno
import importlib.util
import itertools
import sys

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from soilcli.expression.compiled import CODES, COMPILED, apply_interval, apply_rows, kernel
from soilcli.expression.kernel_cache import fingerprint

each_operator = pytest.mark.parametrize("operator", COMPILED, ids=lambda operator: operator.name)
POINTS = [-800, -3, -1, -0.001, -0.0, 0, 1e-300, 0.0005, 0.001, 0.5, 1, 2, 7.25, 800, 1e200]


@kernel
def rows(code, values, out, n):
    return apply_rows(code, values, 0, 1, out, n)


@kernel
def interval(code, a, A, b, B):
    return apply_interval(code, a, A, b, B)


@each_operator
@pytest.mark.parametrize("out", [0, 1, 2])
def test_rows_match_numpy_also_when_written_over_an_argument(operator, out):
    pairs = np.array(list(itertools.product([*POINTS, np.inf, -np.inf, np.nan], repeat=2))).T
    values = np.array([*pairs, np.zeros(pairs.shape[1])])
    with np.errstate(all="ignore"):
        expected = operator.compute(*pairs[: operator.arity])
    rows(CODES[operator.name], values, out, len(expected))
    assert_allclose(values[out], expected, rtol=1e-14)  # Two maths libraries round differently.


@pytest.mark.parametrize("n", [0, 1, 5, 16, 37])
def test_only_the_first_rows_are_written(n):
    values = np.ones((3, 40))
    rows(CODES["add"], values, 2, n)
    assert_array_equal(values[2], [2] * n + [1] * (40 - n))


@pytest.mark.parametrize("numerator", [0.0, 1.0, -1.0])
def test_one_value_that_is_not_finite_is_reported_wherever_it_is(numerator):
    for row in range(37):
        values = np.full((3, 37), -2.0)
        values[:2, row] = numerator, 0
        assert rows(CODES["div"], values, 2, row)
        assert not rows(CODES["div"], values, 2, 37)


@each_operator
def test_intervals_match_the_tables_rules(operator):
    ranges = list(itertools.combinations_with_replacement(np.array([*POINTS[1:-2:2], 0]), 2))
    ends = [(*sorted(a), *sorted(b)) for a in ranges for b in ranges]
    with np.errstate(all="ignore"):
        expected = [operator.interval(*four[: 2 * operator.arity]) for four in ends]
    assert_allclose([interval(CODES[operator.name], *four) for four in ends], expected, rtol=1e-14)


@pytest.fixture
def start_afresh(tmp_path, monkeypatch):
    """Return a function that installs a kernel and its callee, and imports them as if anew."""
    install = tmp_path / "install"
    install.mkdir()
    # A file in a folder's place cannot be written into, even by an administrator.
    (install / "__pycache__").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("SOILCLI_CACHE_DIR", str(tmp_path / "cache"))

    def start(answer):
        head = "from soilcli.expression.compiled import kernel\n"
        bodies = {
            "callee": f"@kernel\ndef inner():\n    return {answer}\n",
            "caller": "from callee import inner\n@kernel\ndef outer():\n    return inner()\n",
        }
        for name, body in bodies.items():
            path = install / f"{name}.py"
            if not path.exists() or path.read_text(encoding="utf-8") != head + body:
                path.write_text(head + body, encoding="utf-8")
        fingerprint.cache_clear()
        for name in bodies:
            spec = importlib.util.spec_from_file_location(name, install / f"{name}.py")
            monkeypatch.setitem(sys.modules, name, importlib.util.module_from_spec(spec))
            spec.loader.exec_module(sys.modules[name])
        return sys.modules["caller"].outer

    return start


def test_a_read_only_install_is_compiled_once(start_afresh, tmp_path):
    first = start_afresh(1)
    assert (first(), sum(first.stats.cache_hits.values())) == (1, 0)
    second = start_afresh(1)
    assert (second(), sum(second.stats.cache_hits.values())) == (1, 1)
    assert list((tmp_path / "cache" / "kernels").rglob("*.nbc"))
    assert numba.config.CACHE_DIR == ""


def test_an_edited_callee_in_another_file_is_not_stale(start_afresh):
    assert start_afresh(1)() == 1
    assert start_afresh(2)() == 2


def test_kernels_work_with_no_writable_folder(start_afresh, tmp_path, monkeypatch):
    (tmp_path / "cache").touch()
    fallback = numba.core.caching.UserWideCacheLocator
    monkeypatch.setattr(fallback, "get_cache_path", lambda _: str(tmp_path / "cache" / "numba"))
    outer = start_afresh(3)
    assert outer() == 3
    assert outer.stats.cache_path is None


def test_an_edited_callee_is_not_stale_in_the_folder_that_numba_falls_back_on(
    start_afresh, tmp_path
):
    (tmp_path / "cache").touch()
    (tmp_path / "install" / "__pycache__").unlink()
    assert start_afresh(1)() == 1
    assert start_afresh(22)() == 22
    assert list((tmp_path / "install").rglob("*.nbc"))


ANSWER = 0x1234_5678_9ABC


@pytest.mark.parametrize(
    ("files", "damage"),
    [
        ("*.nbi", lambda data: b""),
        ("*.nbi", lambda data: data[:-20]),
        ("*.nbc", lambda data: data[: len(data) // 2]),
        ("*.nbc", lambda data: data.replace(ANSWER.to_bytes(8, "little"), bytes(8))),
    ],
)
def test_a_damaged_cache_is_rebuilt(start_afresh, tmp_path, files, damage):
    start_afresh(ANSWER)()
    for path in (tmp_path / "cache").rglob(files):
        path.write_bytes(damage(path.read_bytes()))
    assert start_afresh(ANSWER)() == ANSWER
    rebuilt = start_afresh(ANSWER)
    assert (rebuilt(), sum(rebuilt.stats.cache_hits.values())) == (ANSWER, 1)


def test_a_full_cache_is_bypassed(start_afresh, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(numba.core.caching.IndexDataCacheFile, "_open_for_write", full)
    assert start_afresh(4)() == 4
