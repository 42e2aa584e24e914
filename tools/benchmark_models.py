"""Models of kinds that the sampler was not tuned on, with simulated data of any size.

python tools/benchmark_models.py FOLDER [ROWS] writes each as NAME.stan and NAME.json.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

COLUMNS = 5
PREDICTORS = "int N, K; matrix[N, K] x;"
# Each one's data, parameters and model.
MODELS = {
    "regression": (
        f"{PREDICTORS} vector[N] level;",
        "vector[K] b; real<lower=0> s;",
        "b ~ normal(0, 2); s ~ exponential(1); level ~ normal(x * b, s);",
    ),
    "probit": (
        f"{PREDICTORS} array[N] int<lower=0, upper=1> chosen;",
        "vector[K] b;",
        "b ~ normal(0, 2); chosen ~ bernoulli(Phi(x * b));",
    ),
    "ordinal": (
        f"{PREDICTORS} array[N] int<lower=1, upper=4> grade;",
        "vector[K] b; ordered[3] cuts;",
        "b ~ normal(0, 2); cuts ~ normal(0, 3); grade ~ ordered_logistic(x * b, cuts);",
    ),
    "softmax": (
        f"{PREDICTORS} array[N] int<lower=1, upper=4> grade;",
        "matrix[K, 4] b;",
        "matrix[N, 4] score = x * b; to_vector(b) ~ std_normal();"
        " for (n in 1:N) grade[n] ~ categorical_logit(score[n]');",
    ),
    "censored": (
        f"{PREDICTORS} vector[N] wait;",
        "vector[K] b; real<lower=0> s;",
        "vector[N] m = x * b; b ~ normal(0, 2); s ~ exponential(1); for (n in 1:N)"
        " target += wait[n] < 3 ? lognormal_lpdf(wait[n] | m[n], s) : lognormal_lccdf(3 | m[n], s);",
    ),
    "zero_inflated": (
        f"{PREDICTORS} array[N] int count;",
        "vector[K] b; real<lower=0, upper=1> p;",
        "vector[N] m = x * b; b ~ normal(0, 2); for (n in 1:N) { real own = poisson_log_lpmf(count[n] | m[n]);"
        " target += count[n] == 0 ? log_mix(p, 0, own) : log1m(p) + own; }",
    ),
    "shares": (
        f"{PREDICTORS} vector[N] share;",
        "vector[K] b; real<lower=0> phi;",
        "b ~ normal(0, 2); phi ~ gamma(2, 0.1); share ~ beta_proportion(inv_logit(x * b), phi);",
    ),
    "hierarchy": (
        "int N, G; array[N] int<lower=1, upper=G> group; vector[N] measured;",
        "real mu; real<lower=0> tau; real<lower=0> s; vector[G] effect;",
        "mu ~ normal(0, 5); tau ~ normal(0, 2); s ~ normal(0, 2); effect ~ normal(mu, tau);"
        " measured ~ normal(effect[group], s);",
    ),
}


def program(name: str) -> str:
    blocks = zip(("data", "parameters", "model"), MODELS[name], strict=True)
    return "".join(f"{block} {{\n  {text}\n}}\n" for block, text in blocks)


def simulate(rows: int) -> dict[str, Any]:
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, COLUMNS)).round(4)
    mean, group = x @ np.linspace(-0.5, 0.7, COLUMNS), np.arange(rows) % (rows // 10)
    level, centre = rng.normal(mean), 1 / (1 + np.exp(-mean))
    return {
        "N": rows,
        "K": COLUMNS,
        "G": rows // 10,
        "x": x,
        "level": level,
        "chosen": (level > 0) * 1,
        "grade": 1 + np.digitize(rng.logistic(mean), [-1, 0, 1.5]),
        "wait": np.minimum(np.exp(level), 3),
        "count": rng.poisson(np.exp(mean)) * (rng.random(rows) > 0.3),
        "share": rng.beta(20 * centre, 20 * (1 - centre)).clip(1e-9, 1 - 1e-9),
        "group": group + 1,
        "measured": rng.normal(rng.normal(1, 1, rows // 10)[group]),
    }


def write(folder: Path, rows: int) -> None:
    data = simulate(rows)
    for name, (declarations, *_) in MODELS.items():
        words = declarations.replace(",", " ").replace(";", " ").split()
        (folder / f"{name}.stan").write_text(program(name))
        own = {key: np.asarray(value).tolist() for key, value in data.items() if key in words}
        (folder / f"{name}.json").write_text(json.dumps(own))


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 2000)
