"""Measure `priorly tail` on simulated data, for the figures in docs/tail.md.

python tools/tail_study.py target/release/priorly calibration|verdicts|race
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

ALPHA = 2.5
RUNS = 400
EDGES = 2.0 ** np.arange(16)


def tail(path: Path, options: str) -> Any:
    command = [sys.argv[1], "tail", str(path), "--json", *options.split()]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def table(rng: Any, items: int, reach: Any) -> Any:
    """Rows of (lower edge, count), given the chance of reaching each edge."""
    counts = rng.multinomial(items, -np.diff([1, *reach, 0]))
    return np.column_stack([EDGES, counts[1:]])


def calibration(path: Path) -> None:
    def power_law(rng: Any, count: int) -> Any:
        return 1 + rng.pareto(ALPHA - 1, count)

    cases: dict[str, tuple[Callable[[Any], Any], str]] = {
        "1,000 continuous": (lambda rng: power_law(rng, 1000), ""),
        "1,000 discrete": (lambda rng: rng.zipf(ALPHA, 1000), ""),
        "500 above 500 uniform": (lambda rng: np.append(power_law(rng, 500), rng.uniform(0, 1, 500)), ""),
        "1,000 in bins": (lambda rng: table(rng, 1000, EDGES ** (1 - ALPHA)), "--bins"),
    }
    for name, (simulate, layout) in cases.items():
        given, chosen = [], []
        for seed in range(RUNS):
            np.savetxt(path, simulate(np.random.default_rng(seed)), "%.17g")
            options = f"{layout} --family power_law --bootstrap 199 --seed {seed}"
            given.append(tail(path, f"{options} --xmin 1")["families"]["power_law"])
            chosen.append(tail(path, options)["families"]["power_law"])
        print(name)
        for label, intervals in (
            ("true xmin", [fit["alpha"] for fit in given]),
            ("chosen xmin", [fit["alpha"] for fit in chosen]),
            ("with_xmin", [fit["alpha"]["with_xmin"] for fit in chosen]),
        ):
            coverage = np.mean([own["q5"] <= ALPHA <= own["q95"] for own in intervals if own is not None])
            print(f"  coverage, {label}: {coverage:.3f}")
        for label, fits in (("true xmin", given), ("chosen xmin", chosen)):
            p_values = np.array([fit["p_value"] for fit in fits])
            distance = stats.kstest(p_values, "uniform").statistic
            print(f"  p below 0.1, {label}: {np.mean(p_values < 0.1):.3f}; distance from uniform {distance:.3f}")


def verdicts(path: Path) -> None:
    """Tables with GitHub's edges, and about as many items from 256 up."""
    for name, items, reach in (
        ("the stars' lognormal", 32_000, stats.norm.sf(np.log(EDGES), 3.83, 1.61)),
        ("a wider lognormal", 2_738_541, stats.norm.sf(np.log(EDGES), -1.5, 2.4)),
        ("a power law", 2_738_541, EDGES**-1.15),
    ):
        conclusions: Counter[str] = Counter()
        for seed in range(50):
            np.savetxt(path, table(np.random.default_rng(seed), items, reach), "%d")
            result = tail(path, f"--bins --bootstrap 199 --seed {seed}")
            conclusions[result["rival"] or result["conclusion"]] += 1
        print(f"{name}: {dict(conclusions)}", flush=True)


def race(path: Path) -> None:
    import igraph

    def timed(work: Callable[[], Any]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def ours() -> Any:
        return tail(path, "--family power_law --bootstrap 0")

    values = 1 + np.random.default_rng(1).pareto(ALPHA - 1, 10_000_000)
    np.savetxt(path, values[:100_000], "%.17g")
    seconds = statistics.median(timed(ours) for _ in range(9))
    print(f"100,000 values: {seconds:.3f} s, xmin {ours()['xmin']}")
    # At this precision, plfit draws just one replicate for its p-value.
    peer = timed(lambda: print("plfit's xmin:", igraph.power_law_fit(values[:100_000].tolist(), p_precision=0.49).xmin))
    print(f"plfit: {peer:.1f} s, {peer / seconds:.0f} times as long")
    np.savetxt(path, values, "%.17g")
    print(f"10 million values: {statistics.median(timed(ours) for _ in range(3)):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"calibration": calibration, "verdicts": verdicts, "race": race}[sys.argv[2]](Path(folder) / "sizes.txt")
