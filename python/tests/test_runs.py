"""A run among other things: threads, signals, forks and progress bars."""

import multiprocessing
import os
import signal
import threading

import numpy as np
import pytest

import priorly as pr
from priorly import _progress

# Far longer than any test could last.
ENDLESS = {"seed": 1, "draws": 1_000_000, "thin": 1000}


def interrupt_when(monkeypatch, is_time):
    """Sends Ctrl-C once the bar shows a task of which `is_time` holds."""
    shown = []

    def show(self, task, share, seconds):
        shown.append(task)
        if is_time(shown):
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(_progress.Bar, "show", show)


@pytest.mark.filterwarnings("ignore::priorly.TrustWarning")
def test_ctrl_c_keeps_the_draws_so_far(world_cup, monkeypatch, near):
    interrupt_when(monkeypatch, lambda shown: shown.count("sampling") == 10)
    with pytest.warns(pr.PriorlyWarning, match="interrupted after"):
        fit = world_cup.sample(**ENDLESS | {"thin": 100}, progress=True)
    count = fit["rate"].shape[1]
    assert fit.interrupted and 0 < count < ENDLESS["draws"]
    assert near(fit, "rate", 3.3 * 90 / 113)


def test_ctrl_c_before_the_first_draw_is_raised(world_cup, monkeypatch):
    interrupt_when(monkeypatch, lambda shown: shown == ["warming up"])
    with pytest.raises(KeyboardInterrupt):
        world_cup.sample(seed=1, warmup=10**9, progress=True)
    assert world_cup.sample(seed=1).trusted


def test_ctrl_c_ends_the_wait_for_any_engine(monkeypatch):
    interrupt_when(monkeypatch, lambda shown: len(shown) == 1)
    release, model = threading.Event(), pr.Model()
    model.factor(pr.opaque(lambda x: release.wait() and 1 / 0, model.param("x", pr.Normal(0, 1))))
    with pytest.raises(KeyboardInterrupt):
        model.grid(progress=True)
    release.set()
    with pytest.raises(KeyboardInterrupt):
        interrupt_when(monkeypatch, lambda shown: len(shown) == 1)
        pr.tail(pr.Pareto(1, 2).draws(2000, seed=1), bootstrap=10**7, progress=True)


@pytest.mark.filterwarnings("ignore::priorly.TrustWarning")
def test_two_threads_sample_at_once(world_cup):
    # Each step waits for the other thread's, which can come only if a run holds no lock.
    barrier, fits = threading.Barrier(2, timeout=60), []

    def run():
        fits.append(world_cup.sample(seed=1, chains=1, warmup=0, draws=5, steps={"rate": lambda *_: barrier.wait()}))

    threads = [threading.Thread(target=run) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(fits) == 2


def test_the_bar_is_drawn_only_if_wanted(world_cup, monkeypatch, capsys):
    monkeypatch.setattr(_progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(_progress, "TICK_SECONDS", 0.0001)
    world_cup.sample(seed=1, draws=20_000)
    assert capsys.readouterr().err == ""
    world_cup.sample(seed=1, draws=20_000, progress=True)
    assert "%" in capsys.readouterr().err


def sample(model):
    return model.sample(seed=1)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_after_sampling_samples_too(schools):
    fit = sample(schools)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(sample, [schools]).get(timeout=120)["theta"], fit["theta"])


def test_only_numpy_is_imported(python):
    code = "import sys, priorly; print(*{name.partition('.')[0] for name in sys.modules} - sys.stdlib_module_names)"
    assert {name for name in python("-c", code).stdout.split() if name[0] != "_"} == {"numpy", "priorly"}
