import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import priorly as pr

X, GROUP = np.linspace(-1, 1, 12), np.arange(12) % 3
Y = 2 * X + GROUP + np.random.default_rng(1).normal(size=12)


def regression(centre=lambda x: 0):
    model = pr.Model()
    x, group = model.data("x", X), model.data("group", GROUP)
    slope, levels = model.param("slope", pr.Normal(0, 5)), model.param("levels", pr.Normal(0, 5), 3)
    model.observe("y", pr.Normal(levels[group] + slope * (x - centre(x)), 0.5), Y)
    return model, model.sample(seed=1)


def is_standard_normal(values):
    return stats.kstest(values.ravel(), "norm").pvalue > 0.001


def test_observations_are_simulated_for_the_old_rows_and_for_new_ones():
    model, fit = regression()
    for x, group, data in [(X, GROUP, None), ([5, 7], [2, 0], {"x": [5, 7], "group": [2, 0]})]:
        means = fit["levels"][..., group] + fit["slope"][..., None] * x
        assert is_standard_normal((model.predict(fit, data=data, seed=2)["y"] - means) / 0.5)


def test_log_likelihoods_are_for_each_observation():
    model, fit = regression()
    for x, group, y in [(X, GROUP, Y), ([3], [1], [7])]:
        logs = model.predict(fit, data={"x": x, "group": group, "y": y}, log_likelihood=True)["y_log_lik"]
        assert_allclose(logs, stats.norm(fit["levels"][..., group] + fit["slope"][..., None] * x, 0.5).logpdf(y))


def test_the_prior_predicts_too():
    prediction = regression()[0].predict(prior=True, data={"x": [1], "group": [0]}, chains=2, draws=1000, seed=1)
    assert is_standard_normal(prediction["slope"] / 5) and is_standard_normal(prediction["y"] / np.sqrt(50.25))


def test_forecasts_come_before_observations_and_follow_new_data(world_cup, near):
    world_cup.forecast("more", pr.Poisson(world_cup["rate"] * world_cup.data("left", 67) / 90))
    fit = world_cup.sample(seed=1)
    assert list(world_cup.predict(fit, simulate=True)) == ["gaps"]
    assert near(world_cup.predict(fit, data={"left": 90}, seed=1), "more", 3.3 * 90 / 113)


@pytest.mark.parametrize("centre", [np.mean, lambda x: x[0], lambda x: x @ x])
def test_new_data_may_not_change_what_the_unknowns_mean(centre):
    model, fit = regression(centre)
    with pytest.raises(pr.InputError, match="change what the unknowns mean"):
        model.predict(fit, data={"x": X + 1})
    assert model.predict(fit, data={"group": GROUP[::-1]})["y"].shape == (8, 500, 12)
    model.forecast("next", pr.Normal(model["slope"] * (model["x"] - centre(model["x"])), 1))
    with pytest.raises(pr.InputError, match="change what the unknowns mean"):
        model.predict(fit, data={"x": X + 1})


def test_bad_new_data_are_named():
    model, fit = regression()
    with pytest.raises(pr.InputError, match="did you mean `group`"):
        model.predict(fit, data={"gruop": [1]})
    with pytest.raises(IndexError, match="3 is not an index"):
        model.predict(fit, data={"x": [1], "group": [3]})


def test_a_mean_over_new_rows_counts_them(world_cup):
    world_cup.forecast("next", pr.Normal(np.mean(world_cup["rate"] * world_cup.data("weights", [1, 2])), 1e-9))
    fit = world_cup.sample(seed=1)
    assert world_cup.predict(fit, data={"weights": [1, 2, 6]})["next"] == approx(3 * fit["rate"], abs=1e-7)
