# Written by tools/python_stubs.py.

from priorly._distributions import Distribution
from priorly._expression import ExprLike

__all__ = [
    "Bernoulli",
    "BernoulliLogit",
    "Beta",
    "BetaBinomial",
    "BetaNegBinomial",
    "BetaProportion",
    "Binomial",
    "BinomialLogit",
    "Categorical",
    "CategoricalLogit",
    "Cauchy",
    "ChiSquare",
    "Dirichlet",
    "DirichletMultinomial",
    "DiscreteRange",
    "DoubleExponential",
    "ExpModNormal",
    "Exponential",
    "Frechet",
    "Gamma",
    "Gumbel",
    "HalfCauchy",
    "HalfNormal",
    "Hypergeometric",
    "InvChiSquare",
    "InvGamma",
    "InvWishart",
    "InvWishartCholesky",
    "LKJCorr",
    "LKJCorrCholesky",
    "LogNormal",
    "Logistic",
    "Loglogistic",
    "MultiNormal",
    "MultiNormalCholesky",
    "MultiNormalPrec",
    "MultiStudentT",
    "MultiStudentTCholesky",
    "Multinomial",
    "MultinomialLogit",
    "NegBinomial",
    "NegBinomial2",
    "NegBinomial2Log",
    "Normal",
    "OrderedLogistic",
    "OrderedProbit",
    "Pareto",
    "ParetoType2",
    "Poisson",
    "PoissonLog",
    "Rayleigh",
    "ScaledInvChiSquare",
    "SkewDoubleExponential",
    "SkewNormal",
    "StdNormal",
    "StudentT",
    "Uniform",
    "VonMises",
    "Weibull",
    "Wishart",
    "WishartCholesky",
    "YuleSimon",
    "Zeta",
]

def Bernoulli(theta: ExprLike) -> Distribution:
    """One trial, with chance θ of a 1."""

def BernoulliLogit(alpha: ExprLike) -> Distribution:
    """One trial, with log odds α of a 1."""

def Beta(alpha: ExprLike, beta: ExprLike) -> Distribution:
    """The beta distribution, with shapes α and β."""

def BetaBinomial(N: ExprLike, alpha: ExprLike, beta: ExprLike) -> Distribution:
    """The successes in N trials whose shared chance is beta, with shapes α and β."""

def BetaNegBinomial(r: ExprLike, alpha: ExprLike, beta: ExprLike) -> Distribution:
    """The failures before r successes whose shared chance is beta, with shapes α and β."""

def BetaProportion(mu: ExprLike, kappa: ExprLike) -> Distribution:
    """The beta distribution, with mean μ and precision κ."""

def Binomial(N: ExprLike, theta: ExprLike) -> Distribution:
    """The successes in N trials, each with chance θ."""

def BinomialLogit(N: ExprLike, alpha: ExprLike) -> Distribution:
    """The successes in N trials, each with log odds α."""

def Categorical(theta: ExprLike) -> Distribution:
    """One of the categories 1 to K, with probabilities θ."""

def CategoricalLogit(beta: ExprLike) -> Distribution:
    """One of the categories 1 to K, with probabilities softmax(β)."""

def Cauchy(mu: ExprLike, sigma: ExprLike) -> Distribution:
    """The Cauchy distribution, with location μ and scale σ."""

def ChiSquare(nu: ExprLike) -> Distribution:
    """The χ² distribution, with ν degrees of freedom."""

def Dirichlet(alpha: ExprLike) -> Distribution:
    """The Dirichlet distribution of a simplex, with shapes α."""

def DirichletMultinomial(alpha: ExprLike, N: ExprLike) -> Distribution:
    """How many of N trials fall in each category, whose shared probabilities are Dirichlet with shapes α."""

def DiscreteRange(l: ExprLike, u: ExprLike) -> Distribution:
    """The uniform distribution on the whole numbers from one to another."""

def DoubleExponential(mu: ExprLike, sigma: ExprLike) -> Distribution:
    """Laplace's distribution, with location μ and scale σ."""

def ExpModNormal(mu: ExprLike, sigma: ExprLike, lambda_: ExprLike) -> Distribution:
    """The sum of a normal variable, with mean μ and standard deviation σ, and an exponential one with rate λ."""

def Exponential(beta: ExprLike) -> Distribution:
    """The exponential distribution, with rate β."""

def Frechet(alpha: ExprLike, sigma: ExprLike) -> Distribution:
    """Fréchet's distribution of maxima, with shape α and scale σ."""

def Gamma(alpha: ExprLike, beta: ExprLike) -> Distribution:
    """The gamma distribution, with shape α and rate β."""

def Gumbel(mu: ExprLike, beta: ExprLike) -> Distribution:
    """Gumbel's distribution of maxima, with location μ and scale β."""

def HalfCauchy(sigma: ExprLike) -> Distribution:
    """The size of a Cauchy variable with location 0 and scale σ."""

def HalfNormal(sigma: ExprLike) -> Distribution:
    """The size of a normal variable with mean 0 and standard deviation σ."""

def Hypergeometric(N: ExprLike, a: ExprLike, b: ExprLike) -> Distribution:
    """The successes among N drawn without replacement from a successes and b failures."""

def InvChiSquare(nu: ExprLike) -> Distribution:
    """The distribution whose reciprocal is χ², with ν degrees of freedom."""

def InvGamma(alpha: ExprLike, beta: ExprLike) -> Distribution:
    """The distribution whose reciprocal is gamma, with shape α and scale β."""

def InvWishart(nu: ExprLike, Sigma: ExprLike) -> Distribution:
    """The distribution of a covariance matrix whose inverse is Wishart, with ν degrees of freedom and scale Σ⁻¹."""

def InvWishartCholesky(nu: ExprLike, L_S: ExprLike) -> Distribution:
    """The Cholesky factor of an inverse Wishart matrix, with ν degrees of freedom and scale L Lᵀ."""

def LKJCorr(K: ExprLike, eta: ExprLike) -> Distribution:
    """The LKJ distribution of a K × K correlation matrix R, whose density is proportional to det(R)^(η − 1)."""

def LKJCorrCholesky(K: ExprLike, eta: ExprLike) -> Distribution:
    """The Cholesky factor of a K × K correlation matrix from the LKJ distribution with shape η."""

def LogNormal(mu: ExprLike, sigma: ExprLike) -> Distribution:
    """The distribution whose logarithm is normal, with mean μ and standard deviation σ."""

def Logistic(mu: ExprLike, sigma: ExprLike) -> Distribution:
    """The logistic distribution, with location μ and scale σ."""

def Loglogistic(alpha: ExprLike, beta: ExprLike) -> Distribution:
    """The distribution whose logarithm is logistic, with scale α and shape β."""

def MultiNormal(mu: ExprLike, Sigma: ExprLike) -> Distribution:
    """The multivariate normal distribution, with mean μ and covariance Σ."""

def MultiNormalCholesky(mu: ExprLike, L: ExprLike) -> Distribution:
    """The multivariate normal distribution, with mean μ and covariance L Lᵀ."""

def MultiNormalPrec(mu: ExprLike, Omega: ExprLike) -> Distribution:
    """The multivariate normal distribution, with mean μ and precision Ω."""

def MultiStudentT(nu: ExprLike, mu: ExprLike, Sigma: ExprLike) -> Distribution:
    """The multivariate Student's t distribution, with ν degrees of freedom, location μ and scale Σ."""

def MultiStudentTCholesky(nu: ExprLike, mu: ExprLike, L: ExprLike) -> Distribution:
    """The multivariate Student's t distribution, with ν degrees of freedom, location μ and scale L Lᵀ."""

def Multinomial(theta: ExprLike, N: ExprLike) -> Distribution:
    """How many of N trials fall in each category, with probabilities θ."""

def MultinomialLogit(gamma: ExprLike, N: ExprLike) -> Distribution:
    """How many of N trials fall in each category, with probabilities softmax(γ)."""

def NegBinomial(alpha: ExprLike, beta: ExprLike) -> Distribution:
    """A Poisson count whose mean is gamma, with shape α and rate β."""

def NegBinomial2(mu: ExprLike, phi: ExprLike) -> Distribution:
    """The negative binomial distribution, with mean μ and variance μ + μ² / φ."""

def NegBinomial2Log(eta: ExprLike, phi: ExprLike) -> Distribution:
    """The negative binomial distribution, with mean e^η and precision φ."""

def Normal(mu: ExprLike, sigma: ExprLike) -> Distribution:
    """The normal distribution, with mean μ and standard deviation σ."""

def OrderedLogistic(eta: ExprLike, c: ExprLike) -> Distribution:
    """The category, from 1 to K, into which K − 1 cut points c sort a logistic variable with location η."""

def OrderedProbit(eta: ExprLike, c: ExprLike) -> Distribution:
    """The category, from 1 to K, into which K − 1 cut points c sort a normal variable with mean η."""

def Pareto(y_min: ExprLike, alpha: ExprLike) -> Distribution:
    """Pareto's power law from a least value up, whose upper tail falls with exponent α."""

def ParetoType2(mu: ExprLike, lambda_: ExprLike, alpha: ExprLike) -> Distribution:
    """Lomax's power law from μ up, with scale λ, whose upper tail falls with exponent α."""

def Poisson(lambda_: ExprLike) -> Distribution:
    """The Poisson distribution, with mean λ."""

def PoissonLog(alpha: ExprLike) -> Distribution:
    """The Poisson distribution, with mean e^α."""

def Rayleigh(sigma: ExprLike) -> Distribution:
    """Rayleigh's distribution, with scale σ."""

def ScaledInvChiSquare(nu: ExprLike, s: ExprLike) -> Distribution:
    """The distribution of ν s² over a χ² variable with ν degrees of freedom."""

def SkewDoubleExponential(mu: ExprLike, sigma: ExprLike, tau: ExprLike) -> Distribution:
    """The asymmetric Laplace distribution, with scale σ, whose τ quantile is μ."""

def SkewNormal(xi: ExprLike, omega: ExprLike, alpha: ExprLike) -> Distribution:
    """The skew normal distribution, with location ξ, scale ω and shape α."""

def StdNormal() -> Distribution:
    """The normal distribution with mean 0 and standard deviation 1."""

def StudentT(nu: ExprLike, mu: ExprLike, sigma: ExprLike) -> Distribution:
    """Student's t distribution, with ν degrees of freedom, location μ and scale σ."""

def Uniform(alpha: ExprLike, beta: ExprLike) -> Distribution:
    """The uniform distribution, from α to β."""

def VonMises(mu: ExprLike, kappa: ExprLike) -> Distribution:
    """Von Mises's distribution of an angle, with location μ and concentration κ."""

def Weibull(alpha: ExprLike, sigma: ExprLike) -> Distribution:
    """Weibull's distribution, with shape α and scale σ."""

def Wishart(nu: ExprLike, Sigma: ExprLike) -> Distribution:
    """Wishart's distribution of a covariance matrix, with ν degrees of freedom and scale Σ."""

def WishartCholesky(nu: ExprLike, L_S: ExprLike) -> Distribution:
    """The Cholesky factor of a Wishart matrix, with ν degrees of freedom and scale L Lᵀ."""

def YuleSimon(rho: ExprLike) -> Distribution:
    """The Yule-Simon distribution of preferential attachment, on 1, 2, …, with shape ρ."""

def Zeta(alpha: ExprLike) -> Distribution:
    """The zeta distribution: the power law on 1, 2, … whose mass is in proportion to k^−α."""
