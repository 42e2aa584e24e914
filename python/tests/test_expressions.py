"""An expression must give what NumPy and SciPy give for the same numbers."""

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special

import priorly as pr
from priorly import _numpy

RNG = np.random.default_rng(1)
BLOCK, ROW = RNG.normal(size=(2, 3, 4)), RNG.normal(size=4)
SHARES, SIZES, SIGNED = np.array([0.1, 0.45, 0.8]), np.array([1.2, 2.5, 7.0]), np.array([-2.5, -0.3, 0, 1.5, 2.5, 4])


def points(name):
    """Arguments inside the function's domain."""
    if name in ("arcsin", "arccos", "arctanh", "ndtri", "logit", "erfinv"):
        return [SHARES]
    if name in ("betainc", "betaincc"):
        return [SIZES, SIZES[::-1], SHARES]
    if name in ("binom", "_zeta"):
        return [SIZES + 7, SIZES]
    is_signed = name in ("sign", "rint", "remainder", "floor_divide", "cbrt", "floor", "ceil", "trunc", "heaviside")
    return [SIGNED, SIGNED[::-1] + 0.1] if is_signed else [SIZES, SIZES[::-1]]


NOT_PLAIN = {"bitwise_and", "bitwise_or", "invert", "matmul", "_zeta", "_riemann_zeta"}


@pytest.mark.parametrize("name", sorted({*_numpy.ENGINE_NAMES, *_numpy.UFUNCS} - NOT_PLAIN))
def test_each_ufunc(name, evaluate):
    ufunc = getattr(np, name, None) or getattr(special, name)
    args = points(name)[: ufunc.nin]
    assert_allclose(evaluate(ufunc, *args), ufunc(*args), rtol=1e-9, atol=1e-15)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, r: a * r + a[:, :1] / r[:3, None] - 2**r,
        lambda a, r: np.arange(4) * r + [1, 2, 3, 4] - ROW @ r,
        lambda a, r: a[1, ::-1, 1:3],
        lambda a, r: a[..., None, -1],
        lambda a, r: a[[0, 1, 1], :, [3, 0, -1]],
        lambda a, r: a[BLOCK > 0],
        lambda a, r: a[:, np.array([True, False, True])],
        lambda a, r: r[pd.Series([3, 3, 0])],
        lambda a, r: a.T.reshape(-1, 6).transpose(1, 0),
        lambda a, r: np.concatenate([a[0], r[None], np.ones((1, 4))]),
        lambda a, r: np.stack([r, r**2], axis=1),
        lambda a, r: np.append(np.tile(r, 2), np.repeat(r, [1, 0, 2, 1])),
        lambda a, r: np.diag(r) + np.tril(np.outer(r, r), k=-1) + np.subtract.outer(r, r),
        lambda a, r: a.sum(1) + np.mean(a, axis=(0, 1)) + np.max(a, 1) + a.min() + r.prod(),
        lambda a, r: np.std(a, axis=-1, ddof=1, keepdims=True) + a.var(),
        lambda a, r: np.cumsum(a, axis=1) + a.cumsum()[5] + np.diff(a, 2, axis=1),
        lambda a, r: np.logaddexp.reduce(a, axis=2),
        lambda a, r: sum(r) + len(a) + np.add.reduce(r),
        lambda a, r: a[0] @ r + r[:3] @ a[1, :, :3] + np.dot(r, r) + (a[0] @ a[1].T)[0],
        lambda a, r: np.where((a > 0) & ~(r < 0) | (a == 1), a, np.clip(r, -0.5, 0.5)),
        lambda a, r: np.select([r < -1, r < 0.5], [r, -r], 7) + np.zeros_like(r) + np.full_like(r, 3),
        lambda a, r: np.linalg.cholesky(a[0] @ a[0].T) + np.linalg.inv(a[1, :, :3]),
        lambda a, r: np.linalg.solve(a[0, :, :3], r[:3]) + np.linalg.det(a[:, :, 1:]).sum() + np.trace(a[0]),
        lambda a, r: special.zeta(r**2 + 1.5) + special.zeta(r**2 + 2, 7),
    ],
)
def test_indexing_broadcasting_and_array_functions(function, evaluate):
    expected = function(BLOCK, ROW)
    result = evaluate(function, BLOCK, ROW)
    assert result.shape == expected.shape
    assert_allclose(result, expected, rtol=1e-10, atol=1e-13)


def test_what_scipy_keeps_from_being_traced_has_a_twin(evaluate):
    assert_allclose(evaluate(lambda a: pr.logsumexp(a * 900, 1), BLOCK), special.logsumexp(BLOCK * 900, 1))
    assert_allclose(evaluate(lambda a: pr.softmax(a, 1), BLOCK), special.softmax(BLOCK, 1))


def test_a_column_may_stand_on_the_left(evaluate):
    assert_allclose(evaluate(lambda r: pd.Series(ROW) * r, ROW), ROW**2)


@pytest.mark.parametrize(
    "key", [lambda i: i, lambda i: (slice(None), i, -1), lambda i: (i, ..., i[::-1]), lambda i: (None, 0, i[0])]
)
def test_named_data_index_as_an_array_does(key, evaluate):
    indices = np.array([[1, -2, 0], [0, 1, -1]])
    assert_allclose(evaluate(lambda a: a[key(pr.constant(indices))], BLOCK), BLOCK[key(indices)])


@pytest.mark.parametrize(
    ("function", "exact", "x"),
    [
        (lambda x: np.log(special.beta(1e6, x)), lambda x: mp.log(mp.beta(10**6, x)), 200),
        (lambda x: np.log(x * special.beta(1e6, x + 1)), lambda x: mp.log(x * mp.beta(10**6, x + 1)), 200),
        (
            lambda x: np.log(x**900 * np.exp(-x) / special.gamma(901 + 0 * x)),
            lambda x: mp.log(x**900 * mp.exp(-x) / mp.gamma(901)),
            800,
        ),
        (lambda x: np.log(x**3000 * (1 - x) ** 3000), lambda x: 3000 * mp.log(x * (1 - x)), 0.3),
        (lambda x: np.log(special.binom(x, 3000)), lambda x: mp.log(mp.binomial(x, 3000)), 6000),
        (lambda x: np.log(special.poch(x, 500)), lambda x: mp.log(mp.rf(x, 500)), 3.5),
        (lambda x: np.log(-special.gamma(x)), lambda x: mp.log(-mp.gamma(x)), -200.5),
        (lambda x: np.log(np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi)), lambda x: mp.log(mp.npdf(x)), 50),
        (lambda x: np.log(0.3 * np.exp(-x) + 0.7 * np.exp(-x - 1)), lambda x: -x + mp.log(0.3 + 0.7 / mp.e), 2000),
        (
            lambda x: np.log(np.sum([0.3, 0.7] * np.exp(-x - np.arange(2)))),
            lambda x: -x + mp.log(0.3 + 0.7 / mp.e),
            2000,
        ),
        (lambda x: np.log(np.prod(np.exp(x * np.ones(5)))), lambda x: 5 * x, 500),
        (lambda x: np.log(1e9**x - (1e9 + 1e6) ** x), lambda x: mp.log(mp.mpf(1e9) ** x - mp.mpf(1e9 + 1e6) ** x), -90),
        (lambda x: np.log(np.where(x > 0, np.exp(-x), 1)), lambda x: -x, 900),
        (lambda x: np.log(1 + np.exp(x)), lambda x: mp.log1p(mp.exp(x)), 900),
        (lambda x: np.log1p(np.exp(x)), lambda x: mp.log1p(mp.exp(x)), 900),
        (lambda x: np.log(np.expm1(x)), lambda x: mp.log(mp.expm1(x)), 900),
        (lambda x: np.log(1 - np.exp(x)), lambda x: mp.log(-mp.expm1(x)), -1e-20),
        (lambda x: np.log1p(-np.exp(x)), lambda x: mp.log1p(-mp.exp(x)), -60),
        (lambda x: np.log(1 + x), mp.log1p, 1e-20),
        (lambda x: np.log(1 - x), lambda x: mp.log1p(-x), 1e-20),
        (lambda x: np.log(special.expit(x)), lambda x: -mp.log1p(mp.exp(-x)), -900),
        (lambda x: np.log(1 - special.expit(x)), lambda x: -mp.log1p(mp.exp(x)), 900),
        (lambda x: np.log(2 * (1 - special.ndtr(x))), lambda x: mp.log(2 * mp.ncdf(-x)), 50),
        (lambda x: np.log(1 - special.erf(x)), lambda x: mp.log(mp.erfc(x)), 50),
        (lambda x: np.log(special.gammaincc(3, x)), lambda x: mp.log(mp.gammainc(3, x, regularized=True)), 2000),
        (lambda x: np.log(1 / np.cosh(x)), lambda x: -mp.log(mp.cosh(x)), 900),
        (lambda x: np.log(x**11 * x**13), lambda x: 24 * mp.log(-x), -3),
        (lambda x: np.log(2 + 0.0**x), lambda x: mp.log(2), 3),
    ],
)
def test_logarithms_take_their_stable_forms(function, exact, x, evaluate):
    with mp.workdps(50):
        assert_allclose(evaluate(function, x), float(exact(mp.mpf(x))), rtol=1e-9)


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: x + np.ones(4), pr.InputError, r"shapes \(3,\) and \(4,\) can't be broadcast"),
        (lambda x: x[0] * np.ones((200_000, 1)) * np.ones(200_000), pr.InputError, "past the limit"),
        (lambda x: x.sum(1), IndexError, "has no axis 1"),
        (lambda x: x[3], IndexError, "index 3 is out of bounds"),
        (lambda x: x[[0.5]], IndexError, "0.5"),
        (lambda x: x[pr.constant([0, 3])], IndexError, "3 is not an index of an axis of size 3"),
        (lambda x: x[x > 0], pr.TraceError, "can't be a mask"),
        (lambda x: x[pr.constant([True, False, True])], pr.TraceError, "can't be a mask"),
        (lambda x: np.fft.fft(x), pr.TraceError, "no `fft`"),
        (lambda x: np.sum(x, where=True), pr.TraceError, "`sum` can't be traced with these arguments"),
        (lambda x: np.add(x, 1, out=np.ones(3)), pr.TraceError, "can't be changed"),
        (lambda x: x + pr.Model().param("other", pr.Flat), pr.InputError, "two different models"),
        (lambda x: x + ["a"], pr.InputError, "is 'a', but must be a number"),
    ],
)
def test_mistakes_are_refused(function, error, message):
    with pytest.raises(error, match=message):
        function(pr.Model().param("x", pr.Flat, 3))
