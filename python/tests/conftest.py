import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import priorly as pr

ROOT = Path(__file__).parents[2]
EFFECT = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
STD_ERROR = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def python():
    """Runs another interpreter that finds the same package."""
    environment = {**os.environ, "PYTHONPATH": str(Path(pr.__file__).parents[1])}

    def run(*args):
        return subprocess.run([sys.executable, *map(str, args)], capture_output=True, text=True, env=environment)

    return run


@pytest.fixture
def world_cup():
    """Its posterior is Gamma(3.3, 113 / 90)."""
    model = pr.Model()
    rate = model.param("rate", pr.Gamma(1.3, 1))
    model.observe("gaps", pr.Exponential(rate), [11 / 90, 12 / 90])
    return model


@pytest.fixture
def schools():
    model = pr.Model(coords={"school": list("ABCDEFGH")})
    mu, tau = model.param("mu", pr.Normal(0, 5)), model.param("tau", pr.HalfCauchy(5))
    theta = model.derived("theta", mu + tau * model.param("z", pr.Normal(0, 1), dims="school"), dims="school")
    model.observe("effect", pr.Normal(theta, model.data("std_error", STD_ERROR, dims="school")), EFFECT, dims="school")
    return model


@pytest.fixture
def evaluate():
    """The value of a function of unknowns at a point, as the compiled program gives it."""

    def at(function, *points):
        model, names = pr.Model(), [f"x{position}" for position in range(len(points))]
        unknowns = [model.param(name, pr.Flat, np.shape(point)) for name, point in zip(names, points, strict=True)]
        model.derived("result", function(*unknowns))
        for unknown in unknowns:
            model.factor(-(unknown**2))
        start, still = dict(zip(names, points, strict=True)), {tuple(names): lambda state, rng: None}
        with pytest.warns(pr.TrustWarning):
            return model.sample(seed=1, chains=1, draws=1, warmup=0, init=start, steps=still)["result"][0, 0]

    return at


@pytest.fixture
def near():
    """Whether a variable's mean is within four of its Monte Carlo errors of the truth."""
    return lambda fit, name, truth: abs(fit.summary[name].mean - truth) < 4 * fit.summary[name].mcse_mean
