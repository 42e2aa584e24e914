//! `Pmf`, `Cdf`, `Joint` and `Suite`, and the World Cup notebook that they come from.

use priorly_model::distributions::{bernoulli, binomial, exponential, gamma, normal, poisson};
use priorly_model::{Joint, LogLikelihood, Pmf, Result, Rng, Suite, linspace};
use rand::SeedableRng;

#[track_caller]
fn assert_close(pairs: &[(f64, f64)]) {
    for (position, (value, exact)) in pairs.iter().enumerate() {
        assert!((value - exact).abs() <= 1e-12 * exact.abs(), "figure {position} is {value}, not {exact}");
    }
}

#[test]
fn every_figure_on_the_notebook_s_grid() -> Result<()> {
    let prior = Pmf::from_density(&gamma(1.3, 1), linspace(0.0, 8.0, 101))?;
    let mut soccer = Suite::new(prior.clone());
    soccer.update(11.0, |minutes, rate| rate * (-rate * minutes / 90.0).exp())?;
    let after_one = soccer.mean();
    let second = soccer.update(12.0 / 90.0, |_, &rate| exponential(rate))?;
    let plug_in = poisson(soccer.mean() * 67.0 / 90.0).pmf(10)?;
    let components = soccer.items().map(|(rate, mass)| Ok((poisson(rate * 67.0 / 90.0).pmf(15)?, mass)));
    let mixture = Pmf::mixture(components.collect::<Result<Vec<_>>>()?)?;
    assert_close(&[
        (prior.mean(), 1.3103599490022562),
        (after_one, 2.035267756093734),
        (soccer.mean(), 2.6029902257702706),
        (soccer.sd(), 1.3912148130819348),
        (soccer.log_evidence(), 0.3532194517339105),
        (plug_in.mean(), 1.9377241975748247),
        (plug_in.prob_greater(4), 0.04720811711954191),
        (mixture.mean(), 1.9377505061485507),
        (mixture.prob_greater(4), 0.08565013621838527),
    ]);
    assert_eq!(soccer.items().next(), Some((&0.0, 0.0)));
    assert_eq!(
        second.warnings,
        ["the grid cuts off the posterior of the hypothesis: about 0.4% of it may lie above 8"]
    );
    Ok(())
}

#[test]
fn thousands_of_updates_lose_nothing() -> Result<()> {
    let mut coin = Suite::new(Pmf::uniform(linspace(0.0, 1.0, 101))?);
    for flip in 0..6000 {
        coin.update(flip < 3000, |&is_heads, &p| if is_heads { p } else { 1.0 - p })?;
    }
    assert_close(&[(coin.mean(), 0.5), (coin.log_evidence(), -4163.01659275482)]);
    Ok(())
}

#[test]
fn a_failed_update_names_the_datum_and_changes_nothing() -> Result<()> {
    let prior = Pmf::uniform([4, 6, 8])?;
    let mut dice = Suite::new(prior.clone());
    let errors = [
        (
            dice.update(9, |&roll, &sides| if roll <= sides { 1.0 / f64::from(sides) } else { 0.0 }),
            "the datum 9 is impossible under every hypothesis",
        ),
        (
            dice.update(1, |_, &sides| 5.0 - f64::from(sides)),
            "for the datum 1 under the hypothesis 6, the likelihood is -1",
        ),
        (dice.update(1, |_, _| LogLikelihood(f64::NAN)), "the likelihood is NaN"),
        (dice.update(0, |_, &sides| poisson(5 - sides)), "`lambda` is -1, but must be at least 0"),
        (dice.update(2, |_, _| bernoulli(0.5)), "the datum 2 is impossible"),
    ];
    for (result, message) in errors {
        assert!(result.as_ref().unwrap_err().message().contains(message), "{result:?}");
    }
    assert_eq!((dice.pmf(), dice.log_evidence()), (&prior, 0.0));
    Ok(())
}

#[test]
fn a_grid_that_is_too_coarse_or_too_short_warns() -> Result<()> {
    let warnings = |low, high, points, successes: i32, trials: i32| -> Result<Vec<String>> {
        Ok(Suite::new(Pmf::uniform(linspace(low, high, points))?)
            .update(successes, |_, &p| binomial(trials, p))?
            .warnings)
    };
    assert!(warnings(0.0, 1.0, 101, 345, 10_000)?[0].contains("narrower than the grid's spacing of 0.01"));
    assert!(warnings(0.0, 1.0, 10_001, 345, 10_000)?.is_empty() && warnings(0.0, 1.0, 101, 5, 5)?.is_empty());
    let mut level = Suite::new(Pmf::uniform(linspace(-1.0, 1.0, 101))?);
    assert!(level.update(2.0, |_, &mu| normal(mu, 0.5))?.warnings[0].contains("much of it may lie above 1"));
    Ok(())
}

#[test]
fn arithmetic_keeps_values_distinct_and_sorted() -> Result<()> {
    for (low, high) in [(0.0, 1.0), (-1.0, 1.0), (-0.3, 7.1)] {
        let grid = Pmf::uniform(linspace(low, high, 101))?;
        assert_eq!((grid.plus(&grid).values().len(), grid.minus(&grid).values().len()), (201, 201));
    }
    let pmf = Pmf::from_pairs([(3.0, 1.0), (-1.0, 1.0), (2.0, 2.0)])?;
    assert_eq!(pmf.map(|x| x * 0.0)?.items().collect::<Vec<_>>(), [(&0.0, 1.0)]);
    assert_eq!(pmf.map(|x| -x)?.values(), [-3.0, -2.0, 1.0]);
    assert_eq!(Pmf::from_sample([0.1 + 0.2, 0.3, 1e15, 1e15 + 1.0])?.values().len(), 3);
    assert_eq!(Pmf::from_sample([0.1 + 0.2])?.prob_greater(0.3), 0.0);
    assert!(pmf.map(|x| x.sqrt()).is_err());
    Ok(())
}

#[test]
fn quantiles_and_intervals() -> Result<()> {
    let pmf = Pmf::from_pairs([(0, 0.0), (1, 0.25), (2, 0.5), (3, 0.25), (4, 0.0)])?;
    assert_eq!(
        (pmf.median(), pmf.interval(0.9), pmf.quantile(1.0), pmf.quantile(0.0), *pmf.mode()),
        (2, (1, 3), 3, 1, 2)
    );
    assert_eq!((pmf.quantile(0.25), pmf.quantile(0.75)), (1, 2));
    assert_close(&[(pmf.cdf().at(&2), 0.75), (pmf.variance(), 0.5)]);
    let tenths = Pmf::uniform(1..=10)?;
    assert!((1..=10).all(|k| tenths.quantile(f64::from(k) / 10.0) == k));
    let falling = Pmf::from_density(&exponential(1), linspace(0.0, 40.0, 4001))?;
    assert_eq!((falling.highest_density_interval(0.9), falling.interval(0.9)), ((0.0, 2.3), (0.05, 2.99)));
    Ok(())
}

#[test]
fn dice() -> Result<()> {
    let (six, four) = (Pmf::uniform(1..=6)?, Pmf::uniform(1..=4)?);
    assert_close(&[
        (six.prob_greater(&four), 14.0 / 24.0),
        (six.prob_equal(&four), 4.0 / 24.0),
        (six.prob_less(&four), 6.0 / 24.0),
        (six.prob_at_least(&four), 18.0 / 24.0),
        (six.prob_at_most(2), 1.0 / 3.0),
        (six.minus(&four).mean(), 1.0),
        (six.max_with(&four).prob_equal(4), 7.0 / 24.0),
        (six.min_with(&four).prob_equal(4), 3.0 / 24.0),
        (six.max_of(7).prob_equal(6), 1.0 - (5.0f64 / 6.0).powi(7)),
        (six.max_of(100).prob_equal(1), 6f64.powi(-100)),
        (six.given(|roll| roll % 2 == 0)?.mean(), 4.0),
        (poisson(1).pmf(60)?.prob_greater(59), 4.4211033641445295e-83),
    ]);
    Ok(())
}

#[test]
fn a_joint_has_marginals_and_conditionals() -> Result<()> {
    let mut suite =
        Suite::new(Joint::independent(&Pmf::uniform(["fair", "loaded"])?, &Pmf::uniform([1, 2])?));
    let evidence = suite
        .update("all heads", |_, &(coin, flips)| f64::powi(if coin == "fair" { 0.5 } else { 1.0 }, flips))?;
    assert_close(&[
        (evidence.value(), 11.0 / 16.0),
        (suite.first().prob_equal("fair"), 3.0 / 11.0),
        (suite.second().mean(), 16.0 / 11.0),
        (suite.second_given(&"fair")?.prob_equal(1), 2.0 / 3.0),
        (suite.first_given(&2)?.prob_equal("fair"), 0.2),
    ]);
    assert!(suite.first_given(&3).is_err());
    Ok(())
}

#[test]
fn draws_follow_the_masses() -> Result<()> {
    let (pmf, mut rng) =
        (Pmf::from_pairs([("a", 1.0), ("b", 0.0), ("c", 7.0), ("d", 2.0)])?, Rng::seed_from_u64(1));
    let seen = Pmf::from_sample(pmf.draws(100_000, &mut rng))?;
    assert!(
        seen.values() == ["a", "c", "d"]
            && seen.items().all(|(&value, share)| (share - pmf.prob_equal(value)).abs() < 0.005)
    );
    assert_ne!(pmf.draw(&mut rng), "b");
    Ok(())
}

#[test]
fn densities_on_awkward_grids() -> Result<()> {
    let cusp = Pmf::from_density(&gamma(0.5, 1), linspace(0.0, 8.0, 101));
    assert_eq!(cusp.unwrap_err().message(), "gamma's density is infinite at 0");
    let uneven = Pmf::from_density(&gamma(3, 2), linspace(-8.0, 4.0, 2000).into_iter().map(f64::exp))?;
    assert!((uneven.mean() - 1.5).abs() < 1e-8);
    assert_eq!(binomial(3, 0.5).pmf(10)?.values(), [0.0, 1.0, 2.0, 3.0]);
    for bad in [
        normal(0, 1).pmf(3),
        poisson(-1).pmf(3),
        poisson(1).pmf(-1),
        Pmf::from_pairs([(1.0, -1.0)]),
        Pmf::from_sample([f64::NAN]),
        Pmf::uniform([]),
    ] {
        assert!(bad.is_err());
    }
    Ok(())
}
