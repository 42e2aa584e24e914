"""Derived quantities, comparison, calibration, tables, and many fits at once."""

import json
import multiprocessing
import os
import pickle
import signal
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import arviz
import numpy as np
import pandas as pd
import polars as pl
import pytest
from distributed import Client, LocalCluster
from pytest import approx
from scipy import stats

import priorly as pr


def mean_of(values):
    model = pr.Model()
    model.observe("y", pr.Normal(model.param("mu", pr.Flat), 1), values)
    return model


def assert_same(fits, others):
    assert all(np.array_equal(fit["mu"], other["mu"]) for fit, other in zip(fits, others, strict=True))


class Fatal:
    """Stands for a model, and kills the first process that samples it."""

    def __init__(self, model, mark):
        self.model, self.mark = model, mark

    def sample(self, **options):
        if not self.mark.exists():
            self.mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return self.model.sample(**options)


@pytest.fixture
def models(monkeypatch):
    folders = [Path(pr.__file__).parents[1], Path(__file__).parent]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, folders)))
    return [mean_of([place, place + 1.0]) for place in (0, 0, 1, 2, 3, 4)]


def test_an_ab_test(examples):
    model = pr.Model.from_stan(examples / "ab_test.stan", examples / "ab_test.json")
    grid = pickle.loads(pickle.dumps(model.grid(derive={"better": "b > a"}, interval=0.5)))
    fit = pickle.loads(pickle.dumps(model.sample(seed=1, derive={"better": "b > a"}, interval=0.5)))
    assert grid["better"].mean() == approx(0.964, abs=1e-3) and fit["better"].mean() == approx(0.964, abs=0.015)
    assert grid["a"].interval() == approx(stats.beta(301, 9701).interval(0.5), rel=1e-5)
    assert fit.summary["a"].interval == approx(np.quantile(fit["a"], [0.25, 0.75]))
    assert "better" in grid.plot(kind="marginals").svg()


@pytest.mark.filterwarnings("ignore:Estimated shape")
def test_scores_are_arvizs():
    y, fits = np.append(np.sin(np.arange(25)), 9), {}
    for name, family in {"normal": pr.Normal, "cauchy": pr.Cauchy}.items():
        model = pr.Model()
        model.observe("y", family(model.param("mu", pr.Normal(0, 5)), model.param("s", pr.Exponential(1))), y)
        fits[name] = model.sample(seed=1)
    with pytest.warns(pr.PriorlyWarning, match=r"normal: Pareto k .* y_log_lik\[26\]"):
        comparison = pr.compare(fits)
    assert [own.name for own in comparison.models] == ["cauchy", "normal"] and "cauchy" in comparison.plot().svg()
    for own in comparison.models:
        theirs = arviz.loo(fits[own.name].to_arviz(), pointwise=True)
        assert own.pareto_k == approx(theirs.pareto_k.values, abs=1e-6)
        assert (own.elpd, own.se) == approx((theirs.elpd if hasattr(theirs, "elpd") else theirs.elpd_loo, theirs.se))
    with pytest.raises(pr.InputError, match="fits to different data"):
        pr.compare([fits["normal"], mean_of(y + 1).sample(seed=1)])


def test_calibration(world_cup):
    findings = world_cup.check(calibrate=60, seed=1)
    assert findings.calibration.passed and "rate" in pickle.loads(pickle.dumps(findings)).plot().svg()


@pytest.mark.parametrize("read", [Path, pd.read_csv, pl.read_csv])
def test_a_table_gives_its_labels(read, examples):
    fit = pr.Model.from_stan(examples / "teams.stan", read(examples / "teams.csv")).sample(seed=1)
    fit = pickle.loads(pickle.dumps(fit))
    north = fit.model.labels["teams"].index("North")
    assert np.array_equal(fit["attack"][..., north], fit["attack[North]"])
    assert np.array_equal(fit.to_arviz().posterior["attack"].sel(teams="North"), fit["attack[North]"])
    game = pd.DataFrame({"home_team": ["North"], "away_team": ["Newcomers"]})
    with pytest.raises(pr.InputError, match="Newcomers"):
        fit.model.predict(fit, data=game)
    assert fit.model.predict(fit, data=game, new_groups=True, simulate=True)["home_score"].shape[2] == 1


def test_groups_are_the_commands(python, examples):
    program, table = examples / "sales.stan", examples / "sales.csv"
    run = python("-m", "priorly", "sample", program, "--data", table, "--by", "shop", "--seed", 1, "--json")
    frame = pd.concat([pd.read_csv(table), pd.DataFrame({"shop": ["Empty"], "discount": [1]})])
    with pytest.warns(pr.TrustWarning, match="1 of 4 groups .* Empty"):
        fits = pr.sample_by(program, frame, by="shop", seed=1)
    expected = {label: own["variables"] for label, own in json.loads(run.stdout)["groups"].items()}
    assert {label: fit.to_dict()["variables"] for label, fit in fits.items()} == expected
    assert "`sales` is missing" in fits.errors["Empty"] and pd.DataFrame(fits.table()).shape[0] == 9


def test_each_model_has_its_own_draws_and_a_failure_stops_no_other(models, near):
    with pytest.warns(pr.TrustWarning, match="1 of 7 models .*: 6"):
        *fits, error = pr.sample_many([*models, pr.Model()], seed=1)
    assert near(fits[5], "mu", 4.5) and not np.array_equal(fits[0]["mu"], fits[1]["mu"])
    assert isinstance(error, pr.InputError)


def test_a_pool_of_processes_gives_the_local_results_even_if_it_breaks(models, tmp_path):
    local = pr.sample_many(models, seed=1)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_same(pr.sample_many(models, seed=1, executor=pool), local)
        models[3] = Fatal(models[3], tmp_path / "killed")
        with pytest.warns(pr.PriorlyWarning, match="the executor broke"):
            assert_same(pr.sample_many(models, seed=1, executor=pool), local)


def test_a_dask_cluster_gives_the_local_results_even_if_a_worker_is_killed(models, tmp_path):
    local = pr.sample_many(models, seed=1)
    models[3] = Fatal(models[3], tmp_path / "killed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        assert_same(pr.sample_many(models, seed=1, executor=client), local)
    assert (tmp_path / "killed").exists()
