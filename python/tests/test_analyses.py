import numpy as np
import pandas as pd
import pytest
from pytest import approx

import priorly as pr

GAME = {"now": 23, "period": 90, "prior": (1.3, 1)}


def test_rate_forecasts_the_world_cup():
    forecast = pr.rate([11, 23], **GAME, versus=[])
    assert forecast.posterior == approx({"shape": 3.3, "rate": 113 / 90})
    assert (forecast.rate.mean, forecast.rate.sd) == approx((2.6283185840707963, 1.4468417621350844))
    assert (forecast.remaining.mean(), forecast.remaining.prob_greater(4)) == approx((1.95663716814, 0.0884307798794))
    assert forecast.plug_in.prob_greater(4) == approx(0.0488254818063817)
    assert forecast.outcome == approx({"win": 0.930254, "draw": 0.041797, "lose": 0.027950}, abs=1e-6)
    later = pr.rate(count=5, now=67, period=90, prior=forecast.posterior, horizon=90)
    assert later.remaining.mean() == approx(8.3 / 2)


def test_rate_learns_a_prior_and_says_if_it_is_capped():
    with pytest.warns(pr.PriorlyWarning, match="capped"):
        prior = pr.rate(count=0, now=0, period=1, history=pd.Series([2, 2, 2])).prior
    assert prior == approx({"shape": 6.5, "rate": 3.25})


def test_tail_reads_values_and_frequencies():
    sizes, counts = [1, 2, 3, 4, 5, 7, 9, 14, 30], [70, 15, 6, 3, 2, 1, 1, 1, 1]
    options = {"xmin": 1, "families": "power_law", "bootstrap": 0}
    for answer in pr.tail(np.repeat(sizes, counts), **options), pr.tail(sizes, frequencies=counts, **options):
        assert (answer.n_tail, answer.families.power_law.alpha.mle) == (100, approx(2.3562399099))


def test_tail_reads_nested_counts_and_bins(examples):
    stars = pd.read_csv(examples / "github_stars.csv")
    bins = -np.diff(stars.at_least, append=0)
    for counts in {"at_least": stars.at_least}, {"bins": bins}:
        fit = pr.tail(stars.threshold, **counts, xmin=1024, families=["power_law"], bootstrap=0).families["power_law"]
        assert (fit.alpha.mean, fit.alpha.sd, fit.log_evidence) == approx((2.6716452076, 0.0598293628, -792.857374))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pr.rate([11, 30], **GAME), pr.InputError, "30"),
        (lambda: pr.rate([11], count=1, **GAME), TypeError, "either the events or their count"),
        (lambda: pr.rate([], **GAME | {"prior": (1, 2, 3)}), pr.InputError, "a shape and a rate"),
        (lambda: pr.rate([], **GAME).posterir, AttributeError, "did you mean `posterior`"),
        (lambda: pr.tail([1, 2, np.nan]), pr.InputError, "value 3 is NaN"),
        (lambda: pr.tail([1, 2], bins=[1]), pr.InputError, "2 sizes, but `bins` has 1"),
        (lambda: pr.tail([1, 2], families="lognorml"), pr.InputError, "did you mean `lognormal`"),
        (lambda: pr.tail([1, 2], xmn=1), TypeError, "did you mean `xmin`"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
