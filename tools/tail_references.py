"""Write the expected posteriors of the tail analysis's families, by plain sums in SciPy.

Each family is written in its usual parameters, with the priors that docs/tail.md states.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, special, stats

from references import write

Array = Any
XMIN = 3.0
EDGES = np.array([3.0, 5, 8, 13, 21, 34, 55, 89])
# Gauss and Legendre's rule on [0, 1], for the cutoff's constant.
NODES, WEIGHTS = np.polynomial.legendre.leggauss(150)
NODES, WEIGHTS = (NODES + 1) / 2, WEIGHTS / 2


def cutoff_above(x: float, alpha: Array, rate: Array, is_whole: bool) -> Array:
    """The total of size^-alpha exp(-rate size) from x up."""
    total = np.zeros(np.broadcast(alpha, rate).shape)
    if x == np.inf:
        return total
    if is_whole:
        for k in range(int(x), int(x) + 400):
            total += k**-alpha * np.exp(-rate * k)
        x += 399.5
    width = np.log1p(60 / (rate * x))
    for node, weight in zip(NODES, WEIGHTS, strict=True):
        size = x * np.exp(node * width)
        total += weight * width * size ** (1 - alpha) * np.exp(-rate * size)
    return total


def log_reach(family: str, x: float, p: list[Array], is_whole: bool) -> Array:
    """ln P(X >= x), up to a constant."""
    if x == np.inf:
        return -np.inf
    formulas: dict[str, Callable[[], Array]] = {
        "power_law": lambda: np.log(special.zeta(p[0], x)) if is_whole else (1 - p[0]) * np.log(x),
        "yule_simon": lambda: special.betaln(x, p[0]),
        "cutoff_power_law": lambda: np.log(cutoff_above(x, p[0], p[1], is_whole)),
        "lognormal": lambda: stats.norm.logsf(np.log(x), p[0], p[1]),
        "weibull": lambda: -((x / p[1]) ** p[0]),
        "exponential": lambda: -p[0] * x,
    }
    return formulas[family]()


def log_between(family: str, low: float, end: float, p: list[Array], is_whole: bool) -> Array:
    more, less = log_reach(family, low, p, is_whole), log_reach(family, end, p, is_whole)
    return more + np.log(-np.expm1(less - more))


def log_density(family: str, x: float, p: list[Array], is_whole: bool) -> Array:
    """Up to the same constant."""
    if family == "cutoff_power_law":
        return -p[0] * np.log(x) - p[1] * x
    if is_whole:
        return log_between(family, x, x + 1, p, is_whole)
    formulas: dict[str, Callable[[], Array]] = {
        "power_law": lambda: stats.pareto.logpdf(x, p[0] - 1),
        "lognormal": lambda: stats.norm.logpdf(np.log(x), p[0], p[1]) - np.log(x),
        "weibull": lambda: stats.weibull_min.logpdf(x, p[0], scale=p[1]),
        "exponential": lambda: stats.expon.logpdf(x, scale=1 / p[0]),
    }
    return formulas[family]()


def log_likelihood(family: str, kind: str, values: Array, xmax: float, p: list[Array]) -> Array:
    is_whole = kind == "discrete"
    total = -len(values) * log_between(family, XMIN, xmax + is_whole, p, is_whole)
    if kind == "bins":
        edges = np.append(EDGES, xmax)
        counts = zip(edges, edges[1:], np.histogram(values, edges)[0], strict=False)
        return total + sum(n * log_between(family, a, b, p, False) for a, b, n in counts)
    rows = zip(*np.unique(values, return_counts=True), strict=True)
    return total + sum(n * log_density(family, x, p, is_whole) for x, n in rows)


def parameters(family: str, u: Array, v: Array, width: float) -> tuple[dict[str, Array], Array]:
    """The parameters at unconstrained (u, v), and the log prior density of (u, v)."""

    def exponent(log: Array, mean: float = width) -> Array:
        return stats.expon.logpdf(np.exp(log), scale=mean) + log

    def rate(log: Array) -> Array:
        return exponent(log / 2, np.sqrt(width)) - np.log(2)

    a, b = np.exp(u), np.exp(v)
    return {
        "power_law": ({"alpha": 1 + a}, exponent(u)),
        "yule_simon": ({"rho": a}, exponent(u)),
        "cutoff_power_law": (
            {"alpha": u, "lambda": b / XMIN},
            stats.norm.logpdf(u, 1, 3 * width) + rate(v),
        ),
        "lognormal": (
            {"mu": np.log(XMIN) + u * b, "sigma": b},
            stats.norm.logpdf(u, 0, 5 * width) + exponent(v, 2 * width),
        ),
        "weibull": ({"shape": b, "scale": XMIN * (b / a) ** (1 / b)}, rate(u) + exponent(v)),
        "exponential": ({"lambda": a / XMIN}, rate(u)),
    }[family]


def fit(family: str, kind: str, values: Array, xmax: float) -> dict[str, Any]:
    size = len(parameters(family, 0.0, 0.0, 1.0)[0])

    def at(point: Array, width: float) -> tuple[dict[str, Array], Array, Array]:
        named, prior = parameters(family, point[0], point[-1], width)
        return named, prior, log_likelihood(family, kind, values, xmax, list(named.values()))

    options = {"xatol": 1e-10, "fatol": 1e-13}
    start = np.full(size, -0.5)
    top = optimize.minimize(lambda p: -at(p, 1)[2], start, method="Nelder-Mead", options=options).x
    axis = np.linspace(-4.5, 4.5, 301)
    points = np.meshgrid(*[centre + axis for centre in top])
    result: dict[str, Any] = {}
    for key, width in (("log_evidence_wide", 10.0), ("log_evidence", 1.0)):
        named, prior, likelihood = at(points, width)
        logs = np.nan_to_num(prior + likelihood, nan=-np.inf, posinf=-np.inf)
        result[key] = special.logsumexp(logs) + size * np.log(axis[1] - axis[0])
    masses = special.softmax(logs)
    for name, value in named.items():
        mean = np.average(value[masses > 0], weights=masses[masses > 0])
        variance = np.average((value[masses > 0] - mean) ** 2, weights=masses[masses > 0])
        result[name] = [mean, np.sqrt(variance), at(top, 1)[0][name]]
    return result


def main() -> None:
    drawn = np.random.default_rng(1).lognormal(2.2, 1.1, 400).round(2)
    rows = {}
    for kind in ("discrete", "continuous", "bins"):
        for xmax in (np.inf, 144.0):
            values = drawn if kind == "continuous" else np.floor(drawn)
            values = values[(values >= XMIN) & (values <= xmax)]
            families = ["power_law", "cutoff_power_law", "lognormal", "weibull", "exponential"]
            for family in families + ["yule_simon"] * (kind != "continuous"):
                with np.errstate(all="ignore"):
                    rows[f"{kind} {xmax} {family}"] = fit(family, kind, values, xmax)
    write("priorly/tests/tail/families.json", {"values": drawn.tolist(), **rows})


if __name__ == "__main__":
    main()
