"""Measures the Python package, which must be installed from a release build: python tools/python_speed.py

It needs SciPy. With --pymc, it also times PyMC's CustomDist on the same counts.
"""

import argparse
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import priorly as pr
from scipy import special, stats

EFFECT, STD_ERROR = [28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18]
SCHOOLS = """
data { int J; vector[J] effect; vector<lower=0>[J] std_error; }
parameters { real mu; real<lower=0> tau; vector[J] z; }
transformed parameters { vector[J] theta = mu + tau * z; }
model { mu ~ normal(0, 5); tau ~ cauchy(0, 5); z ~ std_normal(); effect ~ normal(theta, std_error); }
"""
IMPORT = "import time, numpy; began = time.perf_counter(); import priorly; print(time.perf_counter() - began)"
COUNTS = stats.yulesimon(1.5).rvs(200_000, random_state=1)
SEEDS = range(1, 102)


def schools_in_python(seed: int) -> Any:
    model = pr.Model()
    mu, tau = model.param("mu", pr.Normal(0, 5)), model.param("tau", pr.HalfCauchy(5))
    theta = model.derived("theta", mu + tau * model.param("z", pr.Normal(0, 1), 8))
    model.observe("effect", pr.Normal(theta, STD_ERROR), EFFECT)
    return model.sample(seed=seed)["tau"]


def schools_in_stan(seed: int) -> Any:
    data = {"J": 8, "effect": EFFECT, "std_error": STD_ERROR}
    return pr.Model.from_stan(code=SCHOOLS, data=data).sample(seed=seed)["tau"]


def stars(family: Any, seed: int) -> Any:
    model = pr.Model()
    model.observe("stars", family(model.param("rho", pr.Exponential(1))), COUNTS)
    return model.sample(seed=seed)["rho"]


def stars_traced(seed: int) -> Any:
    trace = pr.distribution(support=pr.integers(low=1))
    return stars(trace(lambda k, rho: np.log(rho) + np.log(special.beta(k, rho + 1))), seed)


def stars_in_pymc(draws: int, tune: int, chains: int) -> Any:
    import pymc
    from pytensor.tensor import special as pytensor_special

    def logp(k: Any, rho: Any) -> Any:
        return pymc.math.log(rho) + pytensor_special.betaln(k, rho + 1)

    with pymc.Model():
        pymc.CustomDist("stars", pymc.Exponential("rho", 1), logp=logp, observed=COUNTS, dtype="int64")
        options = {"cores": chains, "random_seed": 1, "progressbar": False, "compute_convergence_checks": False}
        return pymc.sample(draws, tune=tune, chains=chains, **options).posterior["rho"].values


def timed(work: Callable[..., Any], *args: int) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - began, result


def medians(*works: Callable[[int], Any]) -> list[float]:
    """They take turns, so that other work on the machine slows them alike."""
    rounds = [[timed(work, seed)[0] for work in works] for seed in SEEDS]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pymc", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", pr.PriorlyWarning)

    imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(21)]
    print(f"import priorly, after NumPy: {1000 * statistics.median(imports):.1f} ms")
    in_python, in_stan = medians(schools_in_python, schools_in_stan)
    print(f"schools, built and sampled: {1000 * in_python:.1f} ms in Python, {1000 * in_stan:.1f} ms from Stan")
    built_in, traced = medians(lambda seed: stars(pr.YuleSimon, seed), stars_traced)
    print(f"Yule-Simon: {1000 * built_in:.1f} ms built in, {1000 * traced:.1f} ms traced ({traced / built_in:.3f}×)")
    if arguments.pymc:
        # A first, tiny run fills PyMC's cache of compiled code, so that the second doesn't pay for it.
        stars_in_pymc(2, 2, 1)
        seconds, rho = timed(stars_in_pymc, 1000, 1000, 2)
        print(f"PyMC's CustomDist, 2 chains × 1,000 draws: {seconds:.1f} s ({seconds / traced:.0f}×)")
        print(f"the mean of rho: {rho.mean():.4f} in PyMC, {stars_traced(1).mean():.4f} in priorly")


if __name__ == "__main__":
    main()
