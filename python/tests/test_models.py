"""Models that are built in Python, against closed forms."""

import math
import runpy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import special, stats

import priorly as pr

POSTERIOR = stats.gamma(3.3, scale=90 / 113)


def test_every_engine_finds_the_world_cups_posterior(world_cup, near):
    more = world_cup.forecast("more", pr.Poisson(world_cup["rate"] * 67 / 90))
    world_cup.derived("five", more >= 5)
    fit = world_cup.sample(seed=1)
    assert fit["rate"].shape == (8, 500)
    assert fit.trusted and near(fit, "rate", POSTERIOR.mean()) and near(fit, "five", 0.08843077987935449)
    assert fit.summary["rate"].mean == approx(fit["rate"].mean())

    grid = world_cup.grid(seed=1)
    assert (grid["rate"].mean(), grid["rate"].sd()) == approx((POSTERIOR.mean(), POSTERIOR.std()), rel=1e-6)
    assert (*grid["rate"].interval(), grid["rate"].median()) == approx(POSTERIOR.ppf([0.05, 0.95, 0.5]), rel=1e-4)
    assert grid.log_evidence == approx(0.3442654977417459, abs=1e-6)
    as_in_the_book = world_cup.grid({"rate": (0, 8, 101)})["rate"].pmf()
    assert as_in_the_book.mean() == approx(2.6029902257702706, rel=1e-12)

    assert world_cup.optimize()["rate"] == approx(2.3 * 90 / 113)
    assert world_cup.optimize(jacobian=True)["rate"] == approx(3.3 * 90 / 113)
    assert world_cup.optimize(laplace=True).sd("rate") == approx(math.sqrt(2.3) * 90 / 113, rel=1e-4)
    assert world_cup.check(seed=1).problems == []


def test_a_seed_fixes_the_draws_whatever_the_threads(schools, near):
    fit = schools.sample(seed=1, threads=1)
    assert np.array_equal(fit["theta"], schools.sample(seed=1, threads=3)["theta"])
    assert np.array_equal(fit["theta"][..., 1], fit["theta[2]"])
    assert near(fit, "tau", 3.5977)
    unseeded = schools.optimize()
    assert schools.optimize(seed=unseeded.seed).to_dict() == unseeded.to_dict()


def test_a_regression_has_the_least_squares_mode():
    rng = np.random.default_rng(1)
    x, group, y = rng.normal(size=(30, 2)), rng.integers(3, size=30), rng.normal(size=30)
    model = pr.Model()
    slopes, levels = model.param("slopes", pr.Flat, 2), model.param("levels", pr.Flat(), 3)
    model.observe("y", pr.Normal(x @ slopes + levels[group], 1), y)
    mode = model.optimize(seed=1)
    expected = np.linalg.lstsq(np.column_stack([x, np.eye(3)[group]]), y, rcond=None)[0]
    assert np.concatenate([mode["slopes"], mode["levels"]]) == approx(expected, abs=1e-6)


def test_priors_broadcast_and_constrain(near):
    model = pr.Model()
    model.param("table", pr.Normal([[0], [10]], [1, 2, 3]), (4, 2, 3))
    model.param("shares", pr.Dirichlet([1, 2, 5]), (2, 3))
    model.param("pair", pr.Normal(0, 1), 2, support=pr.ordered())
    model.param("waits", pr.Exponential(1), 2, support=pr.ordered())
    model.param("corr", pr.LKJCorr(2, 3))
    model.param("between", pr.Flat(pr.reals(1, 4)))
    model.forecast("noise", pr.Normal(0, [1, 2]), (3, 2))
    fit = model.sample(seed=1)
    assert [fit[name].shape[2:] for name in fit] == [(4, 2, 3), (2, 3), (2,), (2,), (2, 2), (), (3, 2)]
    assert near(fit, "table[4,2,1]", 10) and near(fit, "shares[2,3]", 5 / 8) and near(fit, "between", 2.5)
    assert near(fit, "pair[2]", 1 / math.sqrt(math.pi)) and near(fit, "waits[1]", 0.5)
    assert fit["table"].std((0, 1, 2)) == approx(np.tile([1, 2, 3], (2, 1)), rel=0.05)
    assert np.corrcoef(fit["noise"].reshape(-1, 6).T) == approx(np.eye(6), abs=0.07)


def test_an_unknown_integer_indexes_and_chooses():
    model, rates = pr.Model(), np.array([1.0, 4.0, 9.0])
    kind = model.param("kind", pr.Categorical([0.5, 0.3, 0.2]))
    with pytest.raises(IndexError, match="runs from 1 to 3, but the axis has the size 3"):
        pr.constant(rates)[kind]
    model.observe("count", pr.Poisson(pr.constant(rates)[kind - 1]), 5)
    weights = np.array([0.5, 0.3, 0.2]) * stats.poisson(rates).pmf(5)
    assert model.grid()["kind"].pmf().masses == approx(weights / weights.sum())


def test_wrappers_have_their_densities():
    normal = stats.norm(1, 2)
    assert pr.Normal(1, 2).truncated(0, 3).density(2) == approx(normal.pdf(2) / (normal.cdf(3) - normal.cdf(0)))
    assert pr.Normal(1, 2).censored(high=3).log_density([2, 3]) == approx([normal.logpdf(2), normal.logsf(3)])
    assert pr.Normal(1, 2).floored().density(2) == approx(normal.cdf(3) - normal.cdf(2))
    assert pr.Normal(1, 2).binned([-np.inf, 0, np.inf]).log_density([3, 4]) == approx(
        3 * normal.logcdf(0) + 4 * normal.logsf(0)
    )
    assert pr.Poisson(2).tallied([0, 3]).log_density([5, 2]) == approx([5, 2] @ stats.poisson(2).logpmf([0, 3]))
    mixture = pr.Mixture([0.25, 0.75], [pr.Normal(1, 2), pr.Exponential(1)])
    assert mixture.log_cdf([1, 2]) == approx(np.log(0.25 * normal.cdf([1, 2]) + 0.75 * stats.expon.cdf([1, 2])))
    assert pr.Normal([[1], [2]], sigma=[1, 2]).log_survival(3) == approx(stats.norm([[1], [2]], [1, 2]).logsf(3))
    assert stats.kstest(pr.HalfNormal(2).draws(5000, seed=1), stats.halfnorm(0, 2).cdf).pvalue > 0.001


def test_the_chapters_survival_model_is_a_bare_likelihood(examples):
    counts = pd.read_json(examples / "survival.json", typ="series")["count"]
    model, k = pr.Model(), np.arange(1, len(counts) + 1)
    beta = model.param("beta", pr.Uniform(-100, 100))
    model.likelihood(np.array(counts) * np.log(k**beta - (k + 1) ** beta))
    grid = model.grid(seed=1)
    assert (grid["beta"].mean(), grid["beta"].sd()) == approx((-2.5143827482, 0.0125073831), rel=1e-6)
    assert grid.log_evidence == approx(-33987.503943, abs=1e-4)


def test_a_factor_and_a_flat_prior_make_any_density():
    model = pr.Model()
    x = model.param("x", pr.Flat(pr.positive()))
    model.factor(2 * np.log(x) - 3 * x)
    grid = model.grid()
    assert grid["x"].mean() == approx(1, rel=1e-6)
    with pytest.raises(pr.InputError, match="no log evidence"):
        _ = grid.log_evidence


def test_a_result_that_cannot_be_trusted_says_so():
    model = pr.Model()
    model.factor(special.log_expit(model.param("x", pr.Flat)))
    with pytest.warns(pr.TrustWarning, match="probably improper in `?x") as caught:
        assert not model.sample(seed=1).trusted
    assert caught[-1].filename == __file__
    assert "nothing constrains `x`" in model.check(seed=1).problems[0]


COUNTS = [3, 0, 2]


def poisson_model(counts):
    model = pr.Model()
    model.observe("y", pr.Poisson(model.param("rate", pr.Gamma(2, 1))), counts)
    return model


@pytest.mark.parametrize(
    "counts",
    [
        (3.0, 0.0, 2.0),
        np.array(COUNTS, dtype=np.uint8),
        np.array([3, 9, 0, 9, 2], dtype=">f4")[::2],
        np.array([COUNTS]).T,
        np.array([(1, count) for count in COUNTS], dtype="i1, f8")["f1"],
        pd.Series(COUNTS, index=[7, 5, 6]),
        pd.Series(COUNTS, dtype="Int64"),
        pd.DataFrame({"y": COUNTS}),
        pl.Series(COUNTS),
    ],
)
def test_data_may_be_any_list_array_or_column(counts):
    assert poisson_model(counts).grid()["rate"].mean() == approx(7 / 4, rel=1e-6)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([3, np.nan, 2], r"`y\[2\]` is NaN"),
        ([3, None, 2], r"`y\[2\]` is NaN"),
        (pd.Series([3, None, 2], dtype="Int64"), r"`y\[2\]` is NaN"),
        (pd.Series([True, None], dtype="boolean"), r"`y\[2\]` is NaN"),
        (pl.Series([3, None, 2]), r"`y\[2\]` is NaN"),
        (np.ma.array(COUNTS, mask=[0, 1, 0]), r"`y\[2\]` is NaN"),
        ([3, 0, 2.7], r"`y\[3\]` is 2.7, but must be a whole number"),
        ([3, -1], r"`y\[2\]` is -1, but must be at least 0"),
        ([3, "2"], r"`y\[2\]` is '2', but must be a number"),
        ([[3], [1, 2]], "not a rectangular array"),
        (pd.Series(pd.to_timedelta([1, 2], "s")), "holds times"),
    ],
)
def test_bad_data_name_their_row(counts, message):
    with pytest.raises(pr.InputError, match=message):
        poisson_model(counts)


def test_data_are_copied_and_may_be_empty():
    counts = np.array(COUNTS, dtype=float)
    model = poisson_model(counts)
    counts[:] = 100
    assert model.grid()["rate"].mean() == approx(7 / 4, rel=1e-6)
    assert poisson_model([]).grid()["rate"].mean() == approx(2, rel=1e-6)


@pytest.mark.parametrize(("unknown", "data"), [((3,), (3, 1)), ((3, 1), (3,)), ((3,), ()), ((3,), (1,)), ((5,), (6,))])
def test_observed_data_are_never_repeated(unknown, data):
    model = pr.Model()
    mu = model.param("mu", pr.Normal(0, 1), unknown)
    with pytest.raises(pr.InputError) as caught:
        model.observe("y", pr.Normal(mu, 1), np.ones(data))
    line = caught.tb.tb_lineno
    assert f"{__file__}, line {line}: `y` has the shape {data}, but normal's arguments have the shape {unknown}" in str(
        caught.value
    )
    model.observe("y", pr.Normal(mu, 1), np.ones((2, *unknown)))
    assert model.optimize()["mu"] == approx(np.full(unknown, 2 / 3))


def test_a_column_against_a_vector_is_refused_in_a_bare_term_too():
    with pytest.raises(pr.InputError, match="a term for every pair"):
        pr.Normal(pr.Model().param("mu", pr.Flat, 3), 1).log_density(np.ones((3, 1)))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.sample(darws=10), TypeError, "did you mean `draws`"),
        (lambda m: m.sample(tune=10), TypeError, "there are seed, chains, draws, warmup"),
        (lambda m: m.optimize(jacobain=True), TypeError, "did you mean `jacobian`"),
        (lambda m: pr.Normal(0, sgima=1), TypeError, "did you mean `sigma`"),
        (lambda m: pr.Normal(0), TypeError, r"Normal\(mu, sigma\): missing"),
        (lambda m: m.sample(seed=1)["rte"], KeyError, "did you mean `rate`"),
        (lambda m: m.sample(draws=-5), pr.InputError, "`draws` is -5"),
        (lambda m: m.sample(seed=1.5), pr.InputError, "`seed` is 1.5"),
        (lambda m: m.sample(target_accept=2), pr.InputError, "not 2"),
        (lambda m: m.sample(init={"rat": 1}), pr.InputError, "rat"),
        (lambda m: m.sample(init={"rate": -1}), pr.InputError, "-1"),
        (lambda m: m.sample(steps={"rate": "slise"}), pr.InputError, "`slise` is not one of"),
        (lambda m: m.grid({"rate": (0, 8)}), pr.InputError, r"must be \(low, high, points\)"),
        (lambda m: m.predict(), TypeError, "either a fit"),
        (lambda m: m.param("rate", pr.Flat), pr.InputError, "already has a variable called `rate`"),
        (lambda m: m.param("x", pr.Normal(0, -1)), pr.InputError, "`sigma` is -1"),
        (lambda m: m.param("x", pr.Normal), TypeError, "call it with its parameters"),
        (lambda m: m.param("x", stats.norm()), TypeError, "use one of priorly's"),
        (lambda m: m.param("x", pr.Poisson(1)), pr.InputError, "needs a lower and an upper bound"),
        (lambda m: m.param("x", pr.Normal([0, 0], 1), 3), pr.InputError, r"\(2,\) can't be broadcast to \(3,\)"),
        (lambda m: m.param("x", pr.Dirichlet([1, 1]), 3), pr.InputError, r"each draw .* has the shape \(2,\)"),
        (lambda m: m.param("x", pr.Flat, dims="team"), pr.InputError, "no coordinates to give the size of `team`"),
        (lambda m: m.observe("y", pr.Normal(0, 1), m["rate"]), pr.InputError, "must be data"),
        (lambda m: pr.Model().factor(m["rate"]), pr.InputError, "another model"),
        (lambda m: m.factor(m.forecast("next", pr.Normal(0, 1))), pr.InputError, "can't depend on it"),
        (lambda m: pr.Model().sample(), pr.InputError, "nothing to sample"),
    ],
)
def test_mistakes_are_named(world_cup, call, error, message):
    with pytest.raises(error, match=message):
        call(world_cup)


def test_the_stub_of_the_families_is_current(examples):
    written = runpy.run_path(examples.parent / "tools/python_stubs.py")["stub"]()
    assert written == (examples.parent / "python/priorly/distributions.pyi").read_text(encoding="utf-8")
