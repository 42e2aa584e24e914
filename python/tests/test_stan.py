"""Stan programs from Python, and the command that the package carries."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import priorly as pr

MEAN = """
data { int N; vector[N] y; }
parameters { real mu; }
model { mu ~ normal(0, 1); y ~ normal(mu, 1); }
"""


def test_one_seed_gives_the_commands_draws(python, tmp_path, examples):
    # The seed must reach the random transformed data too.
    program, data = tmp_path / "model.stan", examples / "world_cup.json"
    text = (examples / "world_cup.stan").read_text().replace("gamma(1.3, 1)", "gamma(shape, 1)")
    program.write_text(
        text.replace("parameters {", "transformed data { real shape = uniform_rng(1, 2); } parameters {")
    )
    run = python(
        "-m", "priorly", "sample", program, "--data", data, "--seed", 7, "--json", "--output", tmp_path / "a.csv"
    )
    assert run.returncode == 0, run.stderr

    fit = pr.Model.from_stan(program, data).sample(seed=7)
    table = pd.read_csv(tmp_path / "a.csv", dtype=str).map(float).sort_values([".chain", ".iteration"])
    for name in [*fit, "lp__", "energy__"]:
        assert np.array_equal(fit[name].ravel(), table[name])
    assert fit.to_dict()["variables"] == json.loads(run.stdout)["variables"]
    fit.to_csv(tmp_path / "b.csv")
    assert sorted((tmp_path / "b.csv").read_text().splitlines()) == sorted(
        (tmp_path / "a.csv").read_text().splitlines()
    )


def test_the_command_has_its_exit_codes(python):
    run = python("-m", "priorly", "sample", "missing.stan")
    assert run.returncode == 2 and "missing.stan" in run.stderr


@pytest.mark.parametrize(
    "data",
    [
        {"N": 3, "y": [1, 2, 5], "note": "passed over"},
        {"N": np.int32(3), "y": pd.Series([1, 2, 5])},
        [{"N": 3.0}, pd.DataFrame({"y": [1, 2, 5], "name": list("abc")})],
        [{"N": 3}, pl.DataFrame({"y": [1, 2, 5]})],
    ],
)
def test_data_may_be_mappings_and_frames(data):
    assert pr.Model.from_stan(code=MEAN, data=data).optimize()["mu"] == approx(2)


def test_a_matrix_keeps_its_rows_whatever_its_layout():
    code = "data { matrix[2, 3] m; matrix[0, 3] none; } parameters { real x; } model { x ~ normal(m[1, 2], 1); }"
    data = {"m": np.asfortranarray([[1, 2, 3], [4, 5, 6]]), "none": []}
    assert pr.Model.from_stan(code=code, data=data).optimize()["x"] == approx(2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"N": 5, "y": np.ones(6)}, "`y` is declared with size 5, but has size 6"),
        ({"N": 3, "y": np.ones((3, 1))}, "`y`.*3 × 1"),
        ({"N": 3, "y": [1, None, 2]}, r"`y\[2\]` is missing or NaN"),
        ({"N": 2.7, "y": [1, 2]}, "`N` is 2.7"),
        ({"n": 2, "y": [1, 2]}, "did you mean `n`"),
    ],
)
def test_bad_data_are_named(data, message):
    with pytest.raises(pr.InputError, match=message):
        pr.Model.from_stan(code=MEAN, data=data)


def test_a_mistake_in_the_program_shows_its_line(tmp_path):
    (tmp_path / "typo.stan").write_text(MEAN.replace("y ~ normal", "y ~ normla"))
    with pytest.raises(pr.InputError, match="typo.stan, line 4"):
        pr.Model.from_stan(tmp_path / "typo.stan")
    with pytest.raises(pr.InputError, match="pass it as code="):
        pr.Model.from_stan(MEAN)


def test_predictions_take_new_data(near, examples):
    model = pr.Model.from_stan(examples / "world_cup.stan", examples / "world_cup.json")
    fit = model.sample(seed=1)
    assert model.predict(fit, data={"minutes_left": 90})["expected_goals"] == approx(fit["rate"])
    assert model.predict(fit, data={"N": 5}, simulate=True)["minutes_between"].shape == (8, 500, 5)
    with pytest.raises(pr.InputError, match="did you mean `minutes_left`"):
        model.predict(fit, data={"minutes_lft": 90})

    unobserved = pr.Model.from_stan(code=MEAN, data={"N": 2})
    assert unobserved.predict(prior=True, seed=1)["y"].std() == approx(np.sqrt(2), rel=0.05)
    with pytest.raises(pr.InputError, match="`y`"):
        unobserved.sample()
