import copy
import pickle
import pickletools
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import priorly as pr
from priorly import _stored


def reopened(value):
    return pickle.loads(pickle.dumps(value))


@pr.distribution(support=pr.integers(low=1), opaque=True, generator=np.ones_like)
def Opaque(k, rho):
    return np.log(rho) + special.betaln(k, rho + 1)


class Coin(pr.Suite):
    def likelihood(self, data, hypo):
        return hypo


def test_a_model_reopens_and_can_go_on(schools):
    twin = reopened(schools)
    assert np.array_equal(twin.sample(seed=1)["theta"], schools.sample(seed=1)["theta"])
    twin.derived("spread", np.std(twin["theta"]))
    assert "spread" in repr(twin) and "spread" not in repr(copy.deepcopy(schools))


def test_a_fit_reopens_with_its_verdict_and_its_model(schools):
    with pytest.warns(pr.TrustWarning):
        fit = schools.sample(seed=1, draws=20)
    twin = reopened(fit)
    assert twin.to_dict() == fit.to_dict() and repr(twin) == repr(fit) and twin.failures == fit.failures
    assert twin.to_arviz().log_likelihood.identical(fit.to_arviz().log_likelihood)
    prediction = schools.predict(twin, seed=1)
    assert np.array_equal(reopened(prediction)["effect"], schools.predict(fit, seed=1)["effect"])


def test_a_stan_model_needs_its_files_no_more(tmp_path, examples):
    (tmp_path / "model.stan").write_text((examples / "world_cup.stan").read_text())
    stored = pickle.dumps(pr.Model.from_stan(tmp_path / "model.stan", examples / "world_cup.json"))
    (tmp_path / "model.stan").unlink()
    assert pickle.loads(stored).grid(seed=1)["rate"].mean() == approx(3.3 * 90 / 113)


def test_a_traced_function_is_stored_as_its_formula_and_an_opaque_one_by_name():
    traced = pr.distribution(support=pr.integers(low=1))(lambda k, rho: np.log(rho * special.beta(k, rho + 1)))
    for family in traced, Opaque:
        model = pr.Model()
        model.observe("stars", family(model.param("rho", pr.Exponential(1))).tallied([1, 2, 3, 4]), [1, 1, 4, 2])
        assert reopened(model).grid(seed=1).to_dict() == model.grid(seed=1).to_dict()
        assert reopened(family)(2).density(1) == reopened(family(2)).density(1) == approx(2 / 3)


def test_cloudpickle_carries_functions_that_have_no_name():
    model = pr.Model()
    model.factor(pr.opaque(lambda x: -((x - 2) ** 2), model.param("x", pr.Flat)))
    assert pickle.loads(cloudpickle.dumps(model)).optimize()["x"] == approx(2, abs=1e-5)


def test_a_long_loop_is_no_trouble():
    model = pr.Model()
    total = x = model.param("x", pr.Flat)
    for _ in range(2999):
        total = total + x
    model.factor(-((np.log(np.exp(total)) - 3000) ** 2))
    assert reopened(model).optimize()["x"] == approx(1)


def test_other_results_and_suites_reopen(world_cup):
    results = [
        world_cup.grid(),
        world_cup.optimize(),
        world_cup.check(),
        pr.rate([11], now=23, period=90, prior=(1, 1)),
    ]
    for result in [*results, pr.tail([1, 2, 4], frequencies=[90, 20, 5], xmin=1, families="power_law", bootstrap=0)]:
        twin = reopened(result)
        assert (type(twin), twin.to_dict(), repr(twin)) == (type(result), result.to_dict(), repr(result))
    coin = Coin([0.25, 0.75])
    coin.update("H")
    twin = reopened(coin)
    twin.update("H")
    assert (twin[0.75], twin.log_evidence) == approx((0.9, np.log(0.3125)))


def test_the_first_format_still_opens():
    # Never write this file again: a new format gets a file of its own.
    stored = pickle.loads(Path(__file__).with_name("format_1.pickle").read_bytes())
    posterior = stats.gamma(3.3, scale=90 / 113)
    for name in "traced", "stan":
        assert stored[name].grid(seed=1)["rate"].mean() == approx(posterior.mean())
    fit = stored["fit"]
    assert fit["rate"].shape == (2, 10) and not fit.trusted and fit.seed == 1
    logs = fit.model.predict(fit, data={"scales": [90, 45]}, log_likelihood=True)["gaps_log_lik"]
    assert logs[..., 1] == approx(stats.expon(0, 45 / fit["rate"]).logpdf(12))
    assert stored["grid"]["rate"].sd() == approx(posterior.std()) and "rate" in stored["grid"].plot().svg()
    assert stored["rate"].posterior.shape == approx(3.3) and "prior" in stored["rate"].plot().svg()
    assert stored["tail"].n_tail == 115 and "power" in stored["tail"].plot().svg()
    assert stored["pmf"].items() == [("a", approx(0.25)), ("b", approx(0.75))]


def test_a_pickle_names_nothing_private_and_a_later_format_is_refused(schools, monkeypatch):
    stored = pickle.dumps(schools.sample(seed=1))
    words = {word for _, word, _ in pickletools.genops(stored) if isinstance(word, str)}
    assert {word for word in words if word.startswith("priorly")} == {"priorly"}
    monkeypatch.setattr(_stored, "FORMAT", _stored.FORMAT - 1)
    with pytest.raises(pr.InputError, match="pickled in format .* upgrade priorly"):
        pickle.loads(stored)
