"""Tables, figures and reports."""

import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import priorly as pr

HOSTILE = "<img src=x onerror=alert(1)>"


def words(figure):
    return " ".join(ElementTree.fromstring(figure._repr_svg_()).itertext())


def test_a_fit_shows_its_table_as_text_and_as_html(world_cup):
    fit = world_cup.sample(seed=1)
    mean = f"{fit['rate'].mean():.2f}"
    assert re.search(rf"\nrate +{mean} ", repr(fit)) and "8 chains × 500 draws, seed 1" in repr(fit)
    assert re.search(rf"<table>.*>rate</td><td>{mean}</td>", fit._repr_html_(), re.DOTALL)
    with pytest.warns(pr.TrustWarning):
        short = world_cup.sample(seed=1, draws=10)
    assert "Not trusted" in short._repr_html_()


def test_users_text_stays_text():
    model = pr.Model()
    model.observe("y", pr.Normal(model.param(HOSTILE, pr.Normal(0, 1)), 1), [1, 2])
    fit, grid = model.sample(seed=1), model.grid(seed=1)
    for result in fit, grid, model.optimize():
        assert "<img" not in result._repr_html_() and "&lt;img" in result._repr_html_()
    assert "<img" not in fit.report().html() + fit.report()._repr_html_()
    for figure in fit.plot(), grid.plot(), pr.Pmf([HOSTILE, "b"]), pr.Plot(HOSTILE):
        assert "<img" in words(figure) and "<img" not in figure._repr_svg_()


@pytest.mark.parametrize("kind", ["overview", "histograms", "ranks", "forest", "pairs"])
def test_a_fits_figures_show_the_variables_that_were_named(schools, kind):
    shown = words(schools.sample(seed=1).plot("tau", "z[3]", kind=kind))
    assert "tau" in shown and "z[3]" in shown and "theta" not in shown


def test_every_result_draws_the_same_after_a_pickle(schools, world_cup):
    fit = schools.sample(seed=1)
    rate = pr.rate([11], now=23, period=90, prior=(1, 1))
    tail = pr.tail(pr.Pareto(1, 2).draws(300, seed=1), families="power_law", bootstrap=0)
    for result, label in [
        (fit, "tau"),
        (schools.predict(fit), "effect"),
        (world_cup.grid(), "rate"),
        (rate, "prior"),
        (tail, "power"),
    ]:
        twin = pickle.loads(pickle.dumps(result))
        assert label in words(result.plot()) and twin.plot().svg() == result.plot().svg()
        assert "<figure>" in twin.report().html() and twin._repr_html_() == result._repr_html_()
    assert len({rate.plot(kind=kind).svg() for kind in ("overview", "beliefs", "forecasts", "fan")}) == 4
    assert "xmin" in words(tail.plot(kind="exponents")) and "energy" in words(fit.plot(kind="energy"))


def test_a_grid_shows_one_marginal_or_joint_densities():
    model = pr.Model()
    model.param("pair", pr.Normal(0, 1), 2)
    grid = model.grid()
    assert {"pair[1]", "pair[2]"} <= {*words(grid.plot("pair")).split()}
    assert "pair[1]" not in words(grid.plot("pair[2]"))


def test_plots_are_built_up_and_saved(tmp_path):
    empty = pr.Plot("stars", "share", title="Popularity", log_y=True)
    plot = empty.line([1, 2], [1, 0.01], label="first", colour="#123456").dots(pr.Pmf([1, 2, 2]), label="second")
    assert {"stars", "share", "Popularity", "first", "second"} <= {*words(plot).split()} and "#123456" in plot.svg()
    assert "first" not in words(empty)
    figure = pr.Figure([plot, pr.histogram(np.arange(100.0), "sample"), pr.Poisson(2).pmf(9).plot("goals")], columns=3)
    figure.save(tmp_path / "figure.png")
    assert (tmp_path / "figure.png").read_bytes() == figure.png() and figure.png().startswith(b"\x89PNG")
    assert {"stars", "sample", "goals"} <= {*words(figure).split()}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda fit: fit.plot("rte"), pr.InputError, "did you mean `rate`"),
        (lambda fit: fit.plot(kind="rank"), pr.InputError, "did you mean `ranks`"),
        (lambda fit: fit.plot(kind="pairs"), pr.InputError, "two variables"),
        (lambda fit: fit.plot().save("figure.jpg"), pr.InputError, "figure.jpg"),
        (lambda fit: pr.Plot().line([1], [1], color="red"), TypeError, "did you mean `colour`"),
        (lambda fit: pr.Plot().line([1], [1], colour="mauve"), pr.InputError, "`mauve`"),
        (lambda fit: pr.Plot().bars([1, 2], [1]), pr.InputError, "`x` has 2 values, but `y` has 1"),
    ],
)
def test_mistakes_are_named(world_cup, call, error, message):
    with pytest.raises(error, match=message):
        call(world_cup.sample(seed=1))
