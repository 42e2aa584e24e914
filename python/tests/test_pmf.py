"""Expected values are closed forms, or those that the Think Bayes notebook prints."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import priorly as pr

GRID = np.linspace(0, 8, 101)


def suite(likelihood, prior=None):
    prior = pr.Pmf.from_density(pr.Gamma(1.3, 1), GRID) if prior is None else prior
    return type("Own", (pr.Suite,), {"likelihood": lambda self, data, hypo: likelihood(data, hypo)})(prior)


def arrays_only(data, hypo):
    result = np.empty(len(hypo))
    result[:] = hypo * np.exp(-hypo * data)
    return result


def changes_its_argument(data, hypo):
    rate = hypo + 0
    hypo *= -data
    return rate * np.exp(hypo)


@pytest.mark.parametrize(
    "likelihood",
    [
        lambda data, hypo: hypo * np.exp(-hypo * data),
        lambda data, hypo: hypo * math.exp(-hypo * data),
        lambda data, hypo: hypo * np.exp(-hypo * data) if hypo > 0 else 0,
        lambda data, hypo: np.prod(hypo * np.exp(-hypo * data)),
        lambda data, hypo: hypo * np.exp(-np.max(hypo) * data),
        lambda data, hypo: pr.Exponential(hypo),
        arrays_only,
        changes_its_argument,
    ],
)
def test_the_world_cup_has_the_notebooks_figures(likelihood):
    soccer = suite(likelihood)
    assert soccer.mean() == approx(1.3103599490022562, rel=1e-13)
    first = soccer.update(11 / 90)
    assert soccer.mean() == approx(2.035267756093734, rel=1e-13)
    second = soccer.update(12 / 90)
    assert (soccer.mean(), soccer.sd()) == approx((2.6029902257702706, 1.3912148130819348), rel=1e-13)
    assert (soccer.log_evidence, math.log(first * second)) == approx([0.3532194517339105] * 2, rel=1e-12)

    plug_in = pr.Poisson(soccer.mean() * 67 / 90).pmf(high=10)
    assert (plug_in.mean(), plug_in.prob_greater(4)) == approx((1.9377241975748247, 0.047208117119541912), rel=1e-13)
    goals = pr.Pmf.mixture((pr.Poisson(rate * 67 / 90).pmf(high=15), p) for rate, p in soccer.items())
    assert (goals.mean(), goals.prob_greater(4)) == approx((1.9377505061485507, 0.08565013621838527), rel=1e-13)


@pytest.mark.parametrize(
    ("likelihood", "message"),
    [
        (lambda data, hypo: np.ones(3), r"Own.likelihood` returned an array of shape \(3,\) for the hypothesis 0.08"),
        (lambda data, hypo: hypo[:, None], r"shape \(100, 1\) for 100 values"),
        (lambda data, hypo: hypo[:5], r"shape \(5,\) for 100 values"),
        (lambda data, hypo: hypo * np.arange(100), r"shape \(100,\) for the hypothesis"),
        (lambda data, hypo: None, "returned None"),
        (lambda data, hypo: hypo - 1, "gave -0.92 for the datum 7 under the hypothesis 0.08"),
        (lambda data, hypo: np.nan * hypo, "gave nan"),
        (lambda data, hypo: 0, "the datum 7 is impossible under every hypothesis"),
    ],
)
def test_a_bad_likelihood_is_named_and_changes_nothing(likelihood, message):
    own = suite(likelihood)
    before = own.masses
    with pytest.raises(pr.InputError, match=message):
        own.update(7)
    assert np.array_equal(own.masses, before)


def test_an_error_in_a_likelihood_is_raised_unchanged():
    with pytest.raises(ZeroDivisionError) as caught:
        suite(lambda data, hypo: 1 / 0).update(1)
    assert caught.value.__context__ is None


def test_a_list_of_data_may_meet_a_distribution_whose_grid_holds_an_impossible_rate():
    own = suite(lambda data, hypo: pr.Poisson(hypo), pr.Pmf.uniform([0, 1, 2]))
    own.update([1, 2, 0])
    weights = np.array([0, math.exp(-3), 8 * math.exp(-6)])
    assert own.masses == approx(weights / weights.sum())


def test_thousands_of_updates_lose_nothing():
    coin = suite(lambda data, hypo: hypo if data == "H" else 1 - hypo, pr.Pmf.uniform(np.linspace(0, 1, 101)))
    coin.update_all("H" * 3000 + "T" * 3000)
    assert (coin.mean(), coin.log_evidence) == approx((0.5, -4163.01659275482), rel=1e-12)


def test_a_log_likelihood_may_be_too_small_for_a_double():
    class Tiny(pr.Suite):
        def log_likelihood(self, data, hypo):
            return -5000 + np.log(hypo)

    tiny = Tiny([1, 3])
    tiny.update(None)
    assert (tiny[3], tiny.log_evidence) == approx((0.75, -5000 + math.log(2)))


def test_hypotheses_may_be_labels_integers_or_tuples():
    bowls = suite(lambda data, hypo: {"first": 0.75, "second": 0.5}[hypo], ["second", "first"])
    assert bowls.update("vanilla") == approx(0.625)
    assert (bowls.mode(), bowls["first"], bowls["third"]) == ("first", approx(0.6), 0)

    dice = suite(lambda data, hypo: (data in range(1, hypo + 1)) / hypo, [4, 6, 12])
    dice.update(6)
    assert dict(dice.items()) == approx({4: 0, 6: 2 / 3, 12: 1 / 3})

    pairs = suite(lambda data, hypo: hypo[0] * hypo[1] ** 2, pr.Pmf.joint(pr.Pmf([1, 3]), pr.Pmf([1, 2])))
    pairs.update(None)
    assert (pairs.marginal(0)[3], pairs.marginal(1)[2], pairs[3, 2]) == approx((0.75, 0.8, 0.6))
    with pytest.raises(pr.InputError, match="a mean needs numbers"):
        pairs.mean()


def test_a_grid_that_is_too_short_or_too_coarse_warns():
    with pytest.warns(pr.PriorlyWarning, match="about 0.4% of it may lie above 8"):
        suite(lambda data, hypo: hypo**2 * np.exp(-hypo * 23 / 90)).update(None)
    grid = pr.Pmf.uniform(np.linspace(0, 1, 101))
    with pytest.warns(pr.PriorlyWarning, match="number 2 of the hypothesis is narrower than the grid's spacing"):
        suite(lambda data, hypo: pr.Binomial(10_000, hypo[1]), pr.Pmf.joint(grid, grid)).update(300)


def test_summaries_and_arithmetic():
    three = pr.Pmf({1: 0.25, 2: 0.5, 3: 0.25})
    assert (three.median(), three.interval(0.9), three.quantile(1), three.mode()) == (2, (1, 3), 3, 2)
    assert (three.variance(), three.highest_density_interval(0.4)) == (approx(0.5), (2, 2))
    assert three.cdf() == approx([0.25, 0.75, 1])
    assert (three * 0).items() == [(0, 1)]
    assert (np.float64(-1) * three).values.tolist() == [-3, -2, -1]

    die, grid = pr.Pmf(range(1, 7)), pr.Pmf.uniform(GRID)
    assert len(grid + grid) == 201
    assert sum([die, die]).prob_at_least(11) == approx(3 / 36)
    assert (die.prob_less(die), (die - die)[0], (7 - die).mean()) == approx((15 / 36, 6 / 36, 3.5))
    assert (die.max_of(3)[6], die.max_with(die)[1], die.min_with(2)[2]) == approx((91 / 216, 1 / 36, 5 / 6))
    assert die.given(lambda face: face > 2).map(lambda face: "even" if face % 2 == 0 else "odd")["odd"] == approx(0.5)
    assert pr.Pmf.mixture(pr.Pmf({die: 1, three: 3}))[2] == approx(1 / 24 + 3 / 8)
    assert pr.Pmf(pd.Series(["b", "a", "b"])).items() == [("a", approx(1 / 3)), ("b", approx(2 / 3))]


def test_draws_follow_the_masses_and_the_seed():
    coin = pr.Pmf({"heads": 0.3, "tails": 0.7})
    draws = coin.draws(10_000, seed=1)
    assert np.mean(draws == "heads") == approx(0.3, abs=4 * math.sqrt(0.21 / 10_000))
    assert coin.draw(seed=1) == draws[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pr.Pmf([]), "no value has any weight"),
        (lambda: pr.Pmf([1, np.nan]), "value 2 is NaN"),
        (lambda: pr.Pmf({"a": -1}), "the weight of 'a' is -1"),
        (lambda: pr.Pmf([1]).quantile(50), "is 50, but must be from 0 to 1"),
        (lambda: pr.Pmf([1, np.inf]) - pr.Pmf([np.inf]), "an infinite value"),
        (lambda: pr.Pmf([1]).max_of(0), "`count` is 0"),
        (lambda: pr.Pmf.from_density(pr.Gamma(0.5, 1), GRID), "infinite at 0"),
        (lambda: pr.Poisson(-1).pmf(5), "-1"),
    ],
)
def test_bad_input_names_its_value(call, message):
    with pytest.raises(pr.InputError, match=message):
        call()
