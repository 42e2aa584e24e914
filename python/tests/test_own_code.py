"""Users' distributions, functions and steps."""

import math
import traceback

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, special, stats

import priorly as pr

STARS = stats.yulesimon(1.5).rvs(300, random_state=1)
YULE_SIMON = {"support": pr.integers(low=1)}


def popularity(k, rho):
    return np.log(rho) + np.log(special.beta(k, rho + 1))


def popularity_by_math(k, rho):
    return math.log(rho) + math.lgamma(k) + math.lgamma(rho + 1) - math.lgamma(k + rho + 1)


def stars_model(family, stars=STARS):
    model = pr.Model()
    model.observe("stars", family(model.param("rho", pr.Exponential(1))), stars)
    return model


@pytest.fixture(scope="module")
def exact_mean():
    rho = np.linspace(0.8, 3, 2001)
    logs = stats.yulesimon(rho[:, None]).logpmf(STARS).sum(1) - rho
    return special.softmax(logs) @ rho


def test_a_traced_distribution_runs_once_and_is_as_the_built_in_one(exact_mean, near):
    calls = []

    @pr.distribution(**YULE_SIMON)
    def Popularity(k, rho):
        calls.append(k)
        return popularity(k, rho)

    model = stars_model(Popularity)
    assert model.grid()["rho"].mean() == approx(exact_mean, rel=1e-6)
    fit = model.sample(seed=1)
    assert near(fit, "rho", exact_mean)
    assert np.array_equal(fit["rho"], stars_model(pr.YuleSimon).sample(seed=1)["rho"])
    assert len(calls) == 1
    assert Popularity(200).log_density([0, 10**6]) == approx([-np.inf, math.log(200) + special.betaln(1e6, 201)])
    assert Popularity(rho=2).log_survival(5) == approx(stats.yulesimon(2).logsf(5))
    with pytest.raises(pr.InputError, match=r"`stars\[2\]` is 0, but must be at least 1"):
        stars_model(Popularity, [1, 0])


@pytest.mark.parametrize("function", [popularity_by_math, lambda k, rho: stats.yulesimon.logpmf(k, rho)])
def test_code_that_cannot_be_traced_names_its_line_and_can_be_opaque(function, exact_mean):
    with pytest.raises(pr.TraceError) as caught:
        pr.distribution(**YULE_SIMON)(function)
    line = function.__code__.co_firstlineno + (function is popularity_by_math)
    assert f"{__file__}, line {line}:" in str(caught.value) and "opaque=True" in str(caught.value)
    model = stars_model(pr.distribution(**YULE_SIMON, opaque=True)(function))
    assert model.grid()["rho"].mean() == approx(exact_mean, rel=1e-6)


def test_an_opaque_distribution_is_sampled(exact_mean, near):
    model = stars_model(pr.distribution(**YULE_SIMON, opaque=True)(popularity))
    fit = model.sample(seed=1)
    assert near(fit, "rho", exact_mean)
    assert np.array_equal(fit["rho"], model.sample(seed=1, threads=2)["rho"])


def assigns(y, mu):
    result = np.zeros_like(y)
    result[y > mu] = 1
    return result


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda y, mu: y if y > mu else mu, "`if`.*\n.*y if y > mu else mu"),
        (lambda y, mu: sum(mu for _ in range(y)), "needs a whole number"),
        (lambda y, mu: special.jv(y, mu), "no `jv`"),
        (lambda y, mu: special.factorial(y), "needs an array"),
        (lambda y, mu: y.astype(int), r"line \d+: an expression has no `astype`"),
        (assigns, r"can't be changed.*\n.*result\[y > mu\] = 1"),
    ],
)
def test_each_obstacle_to_tracing_is_explained(function, message):
    with pytest.raises(pr.TraceError, match=message):
        pr.distribution(function)


def test_mistakes_in_a_definition_are_named():
    unknown = pr.Model().param("x", pr.Flat)
    for function, options, message in [
        (lambda y: y * np.ones(2), {}, r"shape \(2,\) for one value"),
        (lambda y: None, {}, "returned None"),
        (lambda y: y - unknown, {}, "pass it as a parameter"),
        (popularity, {"parameters": {"rh": pr.positive()}}, "did you mean `rho`"),
        (popularity, {"support": pr.simplex()}, "must be an interval"),
    ]:
        with pytest.raises(pr.InputError, match=message):
            pr.distribution(**options)(function)


@pytest.mark.parametrize("opaque", [False, True])
def test_a_support_may_follow_the_parameters(opaque):
    @pr.distribution(
        support=lambda least, alpha: pr.reals(low=least),
        parameters={"least": pr.positive(), "alpha": pr.positive()},
        log_survival=lambda y, least, alpha: alpha * np.log(least / y),
        opaque=opaque,
    )
    def Pareto(y, least, alpha=2):
        return np.log(alpha) + alpha * np.log(least) - (alpha + 1) * np.log(y)

    assert Pareto(3).log_density([2, 4]) == approx(stats.pareto(2, scale=3).logpdf([2, 4]))
    assert Pareto([3, 5]).log_survival(4) == approx([2 * math.log(3 / 4), 0])
    assert Pareto(3).truncated(high=6).density(4) == approx(18 / 64 / 0.75)
    with pytest.raises(pr.InputError, match="`alpha` is -1"):
        Pareto(3, -1).log_density(4)
    model = pr.Model()
    model.observe("y", Pareto(model.param("least", pr.Uniform(0, 10))), [4, 5])
    assert model.grid()["least"].mean() == approx(4 * 5 / 6, rel=1e-3)


@pytest.mark.parametrize("count", [3, 50])
def test_a_traced_function_may_hold_arrays_and_built_in_densities(count):
    centres = np.linspace(-2, 2, count)

    @pr.distribution
    def Bumps(y, width):
        return np.log(np.mean(pr.Normal(centres, width).density(y)))

    y = np.linspace(-3, 3, 7)
    expected = special.logsumexp(stats.norm(centres, 0.5).logpdf(y[:, None]), 1) - math.log(count)
    assert Bumps(0.5).log_density(y) == approx(expected)


def as_in_the_chapter(rho):
    return stats.geom.rvs(np.exp(-stats.expon.rvs(scale=1.0 / rho)))


def with_rng(rho, rng):
    return rng.geometric(np.exp(-rng.exponential(1 / rho)))


def with_size(rho, rng, size):
    return rng.geometric(np.exp(-rng.exponential(1 / rho, size)))


@pytest.mark.parametrize("generator", [None, as_in_the_chapter, with_rng, with_size])
def test_a_generator_gives_seeded_draws_of_the_distribution(generator):
    Popularity = pr.distribution(**YULE_SIMON, generator=generator)(popularity)
    np.random.seed(5)
    draws = Popularity(2).draws(3000, seed=1)
    assert np.random.random() == np.random.RandomState(5).random()
    expected = np.diff([*stats.yulesimon(2).cdf(np.arange(6)), 1]) * 3000
    assert stats.chisquare(np.bincount(np.minimum(draws, 6).astype(int))[1:], expected).pvalue > 0.001

    model = pr.Model()
    model.forecast("next", Popularity(model.param("rho", pr.Gamma(9, 3)) * [1, 1000]))
    one, two = (model.predict(prior=True, draws=20, seed=1, threads=threads)["next"] for threads in (1, 2))
    assert np.array_equal(one, two) and one[..., 0].mean() > 1.2 > one[..., 1].mean()


def test_check_finds_a_wrong_generator_and_a_missing_constant():
    def problems(function, **options):
        return stars_model(pr.distribution(**YULE_SIMON, **options)(function), [1, 3]).check(seed=1).problems

    assert problems(popularity, generator=with_size) == []
    assert "generator" in problems(popularity, generator=lambda rho, rng, size: with_size(2 * rho, rng, size))[0]
    assert "total" in problems(lambda k, rho: special.betaln(k, rho + 1))[0]


def test_any_function_of_arrays_can_be_a_term():
    def misfit(pair, scale):
        return -integrate.quad(lambda t: (pair[0] - 1) ** 2 + (pair[1] - scale) ** 2 * t, 0, 1)[0]

    model = pr.Model()
    model.factor(pr.opaque(misfit, model.param("pair", pr.Flat, 2), 3))
    assert model.optimize(seed=1)["pair"] == approx([1, 3], abs=1e-5)


class Stretch(pr.Step):
    def __init__(self):
        self.turns = []

    def step(self, state, rng):
        self.turns.append(state.is_warming_up)
        log_factor = rng.uniform(-1.5, 1.5)
        state.propose({"rate": state["rate"] * math.exp(log_factor)}, log_factor)


def conjugate(state, rng):
    state["rate"] = rng.gamma(3.3, 90 / 113)


@pytest.mark.parametrize("step", [Stretch(), conjugate, "slice", "metropolis"])
def test_a_step_composes_with_nuts(step, world_cup, near):
    world_cup.param("echo", pr.Normal(world_cup["rate"] * 0, 1))
    fit = world_cup.sample(seed=1, steps={"rate": step})
    assert near(fit, "rate", 3.3 * 90 / 113) and near(fit, "echo", 0)
    assert fit["rate"].std() == approx(math.sqrt(3.3) * 90 / 113, rel=0.1)
    assert np.array_equal(fit["rate"], world_cup.sample(seed=1, steps={"rate": step}, threads=2)["rate"])
    assert getattr(step, "turns", []) == []


def test_a_step_sees_the_density_and_only_during_its_turn(world_cup):
    seen = []

    def watch(state, rng):
        conjugate(state, rng)
        seen.append((state, state["rate"], state.log_density()))

    world_cup.sample(seed=1, steps={"rate": watch})
    states, rates, logs = zip(*seen, strict=True)
    assert np.diff(logs) == approx(np.diff(stats.gamma(3.3, scale=90 / 113).logpdf(rates)))
    with pytest.raises(pr.InputError, match="only during that step"):
        states[0]["rate"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda state, rng: state["rat"], "`rat`"),
        (lambda state, rng: state.propose({"rate": [1, 2]}), r"the shape \(2,\)"),
        (lambda state, rng: state.__setitem__("rate", -1), "where the density is 0"),
    ],
)
def test_a_steps_mistakes_are_named(world_cup, step, message):
    with pytest.raises((pr.InputError, RuntimeError), match=message):
        world_cup.sample(seed=1, steps={"rate": step})


class Mine(Exception):
    pass


@pytest.mark.parametrize(
    "run",
    [
        lambda fail: pr.distribution(lambda y, mu: fail()),
        lambda fail: stars_model(pr.distribution(opaque=True)(lambda k, rho: fail())).sample(threads=2),
        lambda fail: stars_model(pr.distribution(opaque=True)(lambda k, rho: fail())).grid(),
        lambda fail: stars_model(pr.distribution(opaque=True)(lambda k, rho: fail())).optimize(),
        lambda fail: pr.distribution(opaque=True)(lambda k, rho: fail())(1).log_cdf(1),
        lambda fail: stars_model(pr.distribution(**YULE_SIMON, generator=fail)(popularity)).predict(prior=True),
        lambda fail: stars_model(pr.YuleSimon).sample(steps={"rho": fail}),
    ],
)
def test_an_exception_in_users_code_is_raised_unchanged(run, capfd):
    error = Mine("as it was")

    def fail(*args):
        raise error

    with pytest.raises(Mine) as caught:
        run(fail)
    assert caught.value is error
    assert "fail" in [frame.name for frame in traceback.extract_tb(error.__traceback__)]
    assert capfd.readouterr().err == ""


def test_a_panic_becomes_an_ordinary_exception(capfd):
    # The package checks each probability before the engine sees it.
    with pytest.raises(pr.InternalError, match="a bug in priorly: a probability must be from 0 to 1"):
        pr.Pmf([1])._engine.quantile(2)
    assert capfd.readouterr().err == ""
