import arviz as az
import matplotlib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats

import priorly as pr
from priorly import _arviz

matplotlib.use("agg")


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_arviz_runs_on_an_exported_fit(schools):
    fit = schools.sample(seed=1)
    tree = fit.to_arviz(predictions=schools.predict(fit, seed=1))
    assert tree.posterior.theta.dims == tree.log_likelihood.effect.dims == ("chain", "draw", "school")
    assert tree.posterior_predictive.effect.dims == ("chain", "draw", "school")
    assert np.array_equal(tree.posterior.theta.sel(school="C"), fit["theta"][..., 2])
    assert tree.observed_data.effect.sel(school="A") == 28
    assert tree.sample_stats.diverging.sum() == fit.divergences
    assert np.array_equal(tree.sample_stats.lp, fit["lp__"])
    effect, error = tree.observed_data.effect.values, tree.constant_data.std_error.values
    assert_allclose(tree.log_likelihood.effect, stats.norm(fit["theta"], error).logpdf(effect))

    summary = az.summary(tree, var_names=["tau"], round_to=8).loc["tau"]
    assert [summary["mean"], summary["r_hat"]] == approx([fit.summary["tau"].mean, fit.summary["tau"].rhat], rel=1e-6)
    assert az.plot_trace(tree, var_names=["mu"]) is not None
    assert float(az.loo(tree, pointwise=True).pareto_k.max()) < 1
    assert "-30." in str(az.loo(tree))


def test_a_stan_programs_observations_are_found(examples):
    model = pr.Model.from_stan(
        examples / "world_cup.stan", examples / "world_cup.json", dims={"minutes_between": "goal"}
    )
    fit = model.sample(seed=1)
    tree = fit.to_arviz(coords={"goal": ["first", "second"]})
    assert list(tree.observed_data) == ["minutes_between"] and tree.constant_data.minutes_left == 67
    assert_allclose(tree.log_likelihood.minutes_between.sel(goal="second"), stats.expon(0, 90 / fit["rate"]).logpdf(12))
    with pytest.raises(
        pr.InputError, match=r"`minutes_between` has the shape \(2,\), but its dimensions are \(goal of 3\)"
    ):
        fit.to_arviz(coords={"goal": [1, 2, 3]})
    with pytest.raises(pr.InputError, match="did you mean `rate`"):
        fit.to_arviz(dims={"rte": ()})


def test_a_stan_programs_own_log_lik_is_used():
    code = "parameters { real mu; } model { mu ~ normal(0, 1); } generated quantities { vector[1] log_lik = [mu]'; }"
    tree = pr.Model.from_stan(code=code).sample(seed=1).to_arviz()
    assert np.array_equal(tree.log_likelihood.log_lik[..., 0], tree.posterior.mu) and list(tree.posterior) == ["mu"]


def test_a_vector_that_is_one_observation_has_one_log_likelihood():
    model, y = pr.Model(), np.array([[0.0, 1], [2, 1], [1, 1]])
    model.observe("y", pr.MultiNormal(model.param("mu", pr.Normal(0, 1), 2), np.eye(2)), y, dims=("row", "side"))
    fit = model.sample(seed=1)
    logs = fit.to_arviz().log_likelihood.y
    assert logs.dims == ("chain", "draw", "row")
    assert_allclose(logs, stats.norm(fit["mu"][:, :, None]).logpdf(y).sum(-1))


def test_the_export_is_of_the_model_that_was_sampled(world_cup):
    fit = world_cup.sample(seed=1)
    world_cup.observe("later", pr.Exponential(world_cup["rate"]), 0.01)
    assert list(fit.to_arviz().log_likelihood) == ["gaps"]


def test_huge_log_likelihoods_must_be_asked_for(world_cup, monkeypatch):
    fit = world_cup.sample(seed=1)
    monkeypatch.setattr(_arviz, "MOST_LOG_LIKELIHOODS", 100)
    with pytest.warns(pr.PriorlyWarning, match="log_likelihood=True"):
        assert "log_likelihood" not in fit.to_arviz()
    assert "log_likelihood" in fit.to_arviz(log_likelihood=True)
