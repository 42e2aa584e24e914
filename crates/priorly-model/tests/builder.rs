//! The builder's calls and their errors.

use priorly_model::distributions::{binomial, dirichlet, exponential, gamma, normal, poisson, uniform};
use priorly_model::{Domain, Error, Model, Result, Role, Tensor};

#[test]
fn the_density_has_every_constant_and_the_jacobian() -> Result<()> {
    let mut model = Model::new();
    let rate = model.param("rate", exponential(2.0))?;
    model.observe("counts", poisson(&rate), [3, 0, 1])?;
    model.factor(-rate.square())?;
    let (u, rate) = (0.4, 0.4f64.exp());
    let (log_density, gradient) = model.density().at(&[u]).unwrap();
    assert!((log_density - (2f64.ln() - 5.0 * rate + 5.0 * u - 6f64.ln() - rate * rate)).abs() < 1e-13);
    assert!((gradient[0] - (5.0 - 5.0 * rate - 2.0 * rate * rate)).abs() < 1e-13);
    Ok(())
}

#[test]
fn unknowns_take_their_shape_and_constraint_from_their_prior() -> Result<()> {
    let mut model = Model::new();
    let top = model.param("top", gamma(2.0, 1.0))?;
    model.params("below", 2, uniform(0.0, &top))?;
    model.param("shares", dirichlet([1.0, 2.0, 3.0]))?;
    model.flat_param("factor", &[2, 2], Domain::CholeskyCorrelation)?;
    model.derived("twice", 2.0 * top)?;
    assert_eq!(model.dimension(), 6);
    let outputs = model.outputs();
    let names = |role| {
        outputs
            .columns()
            .iter()
            .filter(|own| own.role == role)
            .map(|own| own.name.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        names(Role::Parameter),
        "top below[1] below[2] shares[1] shares[2] shares[3] factor[2,1] factor[2,2]"
    );
    assert_eq!(
        (names(Role::Fixed), names(Role::Derived)),
        ("factor[1,1] factor[1,2]".to_owned(), "twice".to_owned())
    );
    Ok(())
}

#[test]
fn bad_input_names_its_line_and_value_and_leaves_the_model_as_it_was() {
    let mut model = Model::new();
    let mean = model.param("mean", exponential(1.0)).unwrap();
    let forecast = model.forecast("next", poisson(&mean)).unwrap();
    let errors: [(Error, &str); 10] = [
        (
            model.observe("k", poisson(&mean), [1.0, 2.7]).unwrap_err(),
            "`k[2]` is 2.7, but must be a whole number",
        ),
        (model.observe("k", poisson(&mean), [1, 2, -1]).unwrap_err(), "`k[3]` is -1, but must be at least 0"),
        (model.observe("k", binomial(3, 0.5), [1, 4]).unwrap_err(), "`k[2]` is 4, but must be at most 3"),
        (
            model.observe("y", normal(&mean, 1.0), [0.0, f64::NAN]).unwrap_err(),
            "`y[2]` is NaN, but must be a number",
        ),
        (model.observe("y", normal(&mean * [1, 2, 3], 1.0), 0.5).unwrap_err(), "`y` has size 1"),
        (
            model.observe("y", normal(&mean * [1, 2, 3], 1.0), Tensor::new([3, 1], [1, 2, 3])).unwrap_err(),
            "size 3 × 1 doesn't match",
        ),
        (model.param("x", normal(0.0, -2.0)).unwrap_err(), "`sigma` is -2, but must be above 0"),
        (
            model.param("n", poisson(1.0)).unwrap_err(),
            "`n` is an integer, so it needs a lower and an upper bound",
        ),
        (model.param("mean", normal(0.0, 1.0)).unwrap_err(), "already has a variable called `mean`"),
        (model.factor(forecast).unwrap_err(), "the density can't depend on it"),
    ];
    for (error, expected) in errors {
        assert!(error.message().contains(expected), "{error}");
        assert_eq!(error.origin().unwrap().source.name, file!());
    }
    assert_eq!((model.dimension(), model.statements().len(), model.outputs().columns().len()), (1, 1, 2));
}
