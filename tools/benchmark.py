"""Times every feature on small and large inputs: python tools/benchmark.py target/release/priorly

It needs the package, from a release build, and SciPy, pandas and ArviZ as peers. The command's time is a whole
process's. Python's is one call's, which is the Rust function's too, since the package adds no work of its own.
"""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import arviz
import numpy as np
import pandas as pd
import priorly as pr
from scipy import optimize, stats

import benchmark_models

SIZES = {"small": 200, "large": 20_000}
# A feature is repeated for about this long, and its least time counts.
PATIENCE = 0.5
Work = Callable[[], Any] | None
LOCATION = "data { int N; vector[N] level; } parameters { real m; real<lower=0> s; } model { level ~ cauchy(m, s); }"
LABELS = """data { int N; vector[N] level; }
parameters { real<lower=0> m; array[N] int<lower=0, upper=1> z; }
model { m ~ normal(1, 1); for (n in 1:N) level[n] ~ normal(z[n] ? m : -m, 1); }"""


def seconds(work: Work) -> str:
    times: list[float] = []
    while work and sum(times) < PATIENCE:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return f"{1000 * min(times):,.1f}" if times else ""


def command(program: Path, line: str) -> None:
    done = subprocess.run([program, *line.split(), "--seed=1"], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 3):
        raise RuntimeError(f"{line}: {done.stderr}")


def features(rows: int) -> Iterator[tuple[str, str, Work, Work]]:
    """Each one's name, its command, its Python, and a peer's."""
    benchmark_models.write(Path(), rows)
    data, sizes = benchmark_models.simulate(rows), stats.zipf(2.2).rvs(10 * rows, random_state=1)
    few = {"N": rows // 10, "level": data["level"][: rows // 10].tolist()}
    pd.DataFrame({"level": data["level"], "group": data["group"] % (rows // 100)}).to_csv("table.csv", index=False)
    files = {"location.stan": LOCATION, "labels.stan": LABELS, "few.json": json.dumps(few)}
    for name, text in (files | {"sizes.txt": "\n".join(map(str, sizes))}).items():
        Path(name).write_text(text)

    def model(name: str, source: Any = data) -> pr.Model:
        return pr.Model.from_stan(f"{name}.stan", source)

    def sampled(name: str, source: Any = data, **options: Any) -> pr.Fit:
        return model(name, source).sample(seed=1, **options)

    for name in benchmark_models.MODELS:
        yield f"sample, {name}", f"sample {name}.stan --data {name}.json", partial(sampled, name), None
    location = "location.stan --data regression.json"
    for step in "nuts", "metropolis", "slice":
        work = partial(sampled, "location", steps={("m", "s"): step})
        yield f"sample by {step}", f"sample {location} --step m,s={step}", work, None
    yield "sample by gibbs", "sample labels.stan --data few.json", partial(sampled, "labels", few), None
    by_group = partial(pr.sample_by, "location.stan", "table.csv", by="group", seed=1)
    yield "sample --by", "sample location.stan --data table.csv --by group", by_group, None
    yield "grid", f"grid {location}", lambda: model("location").grid(), None

    def misfit(point: Any) -> Any:
        return -stats.cauchy.logpdf(data["level"], point[0], np.exp(point[1])).sum()

    yield (
        "optimize",
        f"optimize {location}",
        lambda: model("location").optimize(),
        lambda: optimize.minimize(misfit, [0, 0]),
    )
    yield "check", f"check {location}", lambda: model("location").check(), None
    fit, groups = sampled("location", few), sampled("hierarchy")
    fit.to_csv("draws.csv")
    groups.to_csv("wide.csv")
    fit.model.predict(fit, log_likelihood=True).to_csv("scores.csv")
    tree, wide_tree = fit.to_arviz(), groups.to_arviz(log_likelihood=False)
    yield "predict", "predict location.stan --data few.json --from draws.csv", lambda: fit.model.predict(fit), None
    yield "compare", "compare scores.csv", lambda: pr.compare([fit]), lambda: arviz.loo(tree)
    yield "summary", "summary wide.csv", None, lambda: arviz.summary(wide_tree)
    yield "report", "summary wide.csv --report report.html", groups.report, None
    frame = pd.read_csv("wide.csv")
    yield "write draws", "", lambda: groups.to_csv("copy.csv"), lambda: frame.to_csv("copy.csv")
    yield "read a table", "", lambda: model("location", "table.csv"), lambda: pd.read_csv("table.csv")
    yield "tail", "tail sizes.txt", lambda: pr.tail(sizes, seed=1), None
    forecast = partial(pr.rate, count=rows, now=23, period=90, prior=(1.3, 1))
    yield "rate", f"rate --count {rows} --now 23 --period 90 --prior 1.3,1", forecast, None


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    warnings.simplefilter("ignore")
    print("| Feature | Input | Command, ms | Python, ms | Peer, ms |\n|---|---|--:|--:|--:|")
    for size, rows in SIZES.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, line, python, peer in features(rows):
                times = map(seconds, (partial(command, program, line) if line else None, python, peer))
                print(f"| {name} | {size} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
