//! The built-in distributions, with Stan's names and parameters.
//!
//! To add one, write its file, list it below, and give it a row in `tools/references.py`.

mod bernoulli;
mod bernoulli_logit;
mod beta;
mod beta_binomial;
mod beta_neg_binomial;
mod beta_proportion;
mod binomial;
mod binomial_logit;
mod categorical;
mod categorical_logit;
mod cauchy;
mod chi_square;
mod dirichlet;
mod dirichlet_multinomial;
mod discrete_range;
mod double_exponential;
mod exp_mod_normal;
mod exponential;
mod extremes;
mod frechet;
mod gamma;
mod gumbel;
mod hypergeometric;
mod incomplete;
mod inv_chi_square;
mod inv_gamma;
mod inv_wishart;
mod inv_wishart_cholesky;
mod lkj_corr;
mod lkj_corr_cholesky;
mod logistic;
mod loglogistic;
mod lognormal;
mod multi_normal;
mod multi_normal_cholesky;
mod multi_normal_prec;
mod multi_student_t;
mod multi_student_t_cholesky;
mod multinomial;
mod multinomial_logit;
mod neg_binomial;
mod neg_binomial_2;
mod neg_binomial_2_log;
mod normal;
mod ordered_logistic;
mod ordered_probit;
mod pareto;
mod pareto_type_2;
mod poisson;
mod poisson_log;
mod rayleigh;
mod scaled_inv_chi_square;
mod skew_double_exponential;
mod skew_normal;
mod std_normal;
mod student_t;
mod uniform;
mod von_mises;
mod weibull;
mod wishart;
mod wishart_cholesky;
mod yule_simon;
mod zeta;

use std::sync::LazyLock;

use crate::{Distribution, Family, Tensor};

macro_rules! families {
    ($(#[doc = $doc:literal] $name:ident($($parameter:ident),*);)+) => {
        $(
            #[doc = $doc]
            pub fn $name($($parameter: impl Into<Tensor>),*) -> Distribution {
                static FAMILY: LazyLock<Family> = LazyLock::new($name::family);
                let args: Vec<Tensor> = vec![$($parameter.into()),*];
                FAMILY.of(args)
            }
        )+

        /// The names of all the built-in families.
        pub const NAMES: &[&str] = &[$(stringify!($name)),+];

        /// A sentence on each of [`NAMES`].
        pub const DESCRIPTIONS: &[&str] = &[$($doc.trim_ascii()),+];

        /// The built-in family of this name.
        pub fn by_name(name: &str) -> Option<Family> {
            match name {
                $(stringify!($name) => Some($name($({ let $parameter = 0.0; $parameter }),*).family),)+
                _ => None,
            }
        }
    };
}

families! {
    /// One trial, with chance θ of a 1.
    bernoulli(theta);
    /// One trial, with log odds α of a 1.
    bernoulli_logit(alpha);
    /// The beta distribution, with shapes α and β.
    beta(alpha, beta);
    /// The successes in N trials whose shared chance is beta, with shapes α and β.
    beta_binomial(n, alpha, beta);
    /// The failures before r successes whose shared chance is beta, with shapes α and β.
    beta_neg_binomial(r, alpha, beta);
    /// The beta distribution, with mean μ and precision κ.
    beta_proportion(mu, kappa);
    /// The successes in N trials, each with chance θ.
    binomial(n, theta);
    /// The successes in N trials, each with log odds α.
    binomial_logit(n, alpha);
    /// One of the categories 1 to K, with probabilities θ.
    categorical(theta);
    /// One of the categories 1 to K, with probabilities softmax(β).
    categorical_logit(beta);
    /// The Cauchy distribution, with location μ and scale σ.
    cauchy(mu, sigma);
    /// The χ² distribution, with ν degrees of freedom.
    chi_square(nu);
    /// The Dirichlet distribution of a simplex, with shapes α.
    dirichlet(alpha);
    /// How many of N trials fall in each category, whose shared probabilities are Dirichlet with shapes α.
    dirichlet_multinomial(alpha, n);
    /// The uniform distribution on the whole numbers from one to another.
    discrete_range(low, high);
    /// Laplace's distribution, with location μ and scale σ.
    double_exponential(mu, sigma);
    /// The sum of a normal variable, with mean μ and standard deviation σ, and an exponential one with rate λ.
    exp_mod_normal(mu, sigma, lambda);
    /// The exponential distribution, with rate β.
    exponential(beta);
    /// Fréchet's distribution of maxima, with shape α and scale σ.
    frechet(alpha, sigma);
    /// The gamma distribution, with shape α and rate β.
    gamma(alpha, beta);
    /// Gumbel's distribution of maxima, with location μ and scale β.
    gumbel(mu, beta);
    /// The successes among N drawn without replacement from a successes and b failures.
    hypergeometric(n, a, b);
    /// The distribution whose reciprocal is χ², with ν degrees of freedom.
    inv_chi_square(nu);
    /// The distribution whose reciprocal is gamma, with shape α and scale β.
    inv_gamma(alpha, beta);
    /// The distribution of a covariance matrix whose inverse is Wishart, with ν degrees of freedom and scale Σ⁻¹.
    inv_wishart(nu, scale);
    /// The Cholesky factor of an inverse Wishart matrix, with ν degrees of freedom and scale L Lᵀ.
    inv_wishart_cholesky(nu, factor);
    /// The LKJ distribution of a K × K correlation matrix R, whose density is proportional to det(R)^(η − 1).
    lkj_corr(side, eta);
    /// The Cholesky factor of a K × K correlation matrix from the LKJ distribution with shape η.
    lkj_corr_cholesky(side, eta);
    /// The logistic distribution, with location μ and scale σ.
    logistic(mu, sigma);
    /// The distribution whose logarithm is logistic, with scale α and shape β.
    loglogistic(alpha, beta);
    /// The distribution whose logarithm is normal, with mean μ and standard deviation σ.
    lognormal(mu, sigma);
    /// The multivariate normal distribution, with mean μ and covariance Σ.
    multi_normal(mu, covariance);
    /// The multivariate normal distribution, with mean μ and covariance L Lᵀ.
    multi_normal_cholesky(mu, factor);
    /// The multivariate normal distribution, with mean μ and precision Ω.
    multi_normal_prec(mu, precision);
    /// The multivariate Student's t distribution, with ν degrees of freedom, location μ and scale Σ.
    multi_student_t(nu, mu, scale);
    /// The multivariate Student's t distribution, with ν degrees of freedom, location μ and scale L Lᵀ.
    multi_student_t_cholesky(nu, mu, factor);
    /// How many of N trials fall in each category, with probabilities θ.
    multinomial(theta, n);
    /// How many of N trials fall in each category, with probabilities softmax(γ).
    multinomial_logit(gamma, n);
    /// A Poisson count whose mean is gamma, with shape α and rate β.
    neg_binomial(alpha, beta);
    /// The negative binomial distribution, with mean μ and variance μ + μ² / φ.
    neg_binomial_2(mu, phi);
    /// The negative binomial distribution, with mean e^η and precision φ.
    neg_binomial_2_log(eta, phi);
    /// The normal distribution, with mean μ and standard deviation σ.
    normal(mu, sigma);
    /// The category, from 1 to K, into which K − 1 cut points c sort a logistic variable with location η.
    ordered_logistic(eta, cuts);
    /// The category, from 1 to K, into which K − 1 cut points c sort a normal variable with mean η.
    ordered_probit(eta, cuts);
    /// Pareto's power law from a least value up, whose upper tail falls with exponent α.
    pareto(y_min, alpha);
    /// Lomax's power law from μ up, with scale λ, whose upper tail falls with exponent α.
    pareto_type_2(mu, lambda, alpha);
    /// The Poisson distribution, with mean λ.
    poisson(lambda);
    /// The Poisson distribution, with mean e^α.
    poisson_log(alpha);
    /// Rayleigh's distribution, with scale σ.
    rayleigh(sigma);
    /// The distribution of ν s² over a χ² variable with ν degrees of freedom.
    scaled_inv_chi_square(nu, s);
    /// The asymmetric Laplace distribution, with scale σ, whose τ quantile is μ.
    skew_double_exponential(mu, sigma, tau);
    /// The skew normal distribution, with location ξ, scale ω and shape α.
    skew_normal(xi, omega, alpha);
    /// The normal distribution with mean 0 and standard deviation 1.
    std_normal();
    /// Student's t distribution, with ν degrees of freedom, location μ and scale σ.
    student_t(nu, mu, sigma);
    /// The uniform distribution, from α to β.
    uniform(alpha, beta);
    /// Von Mises's distribution of an angle, with location μ and concentration κ.
    von_mises(mu, kappa);
    /// Weibull's distribution, with shape α and scale σ.
    weibull(alpha, sigma);
    /// Wishart's distribution of a covariance matrix, with ν degrees of freedom and scale Σ.
    wishart(nu, scale);
    /// The Cholesky factor of a Wishart matrix, with ν degrees of freedom and scale L Lᵀ.
    wishart_cholesky(nu, factor);
    /// The Yule-Simon distribution of preferential attachment, on 1, 2, …, with shape ρ.
    yule_simon(rho);
    /// The zeta distribution: the power law on 1, 2, … whose mass is in proportion to k^−α.
    zeta(alpha);
}
