// A distribution of your own, with its generator. The data are simulated, with rho = 1.2.
functions {
  real popularity_lpmf(int k, real rho) {
    return log(rho) + lbeta(k, rho + 1);
  }
  int popularity_rng(real rho) {
    // A geometric count, whose chance of stopping is itself random.
    real stop = exp(-exponential_rng(rho));
    return 1 + neg_binomial_rng(1, stop / (1 - stop));
  }
}
data {
  int<lower=0> N;
  array[N] int<lower=1> stars;
}
parameters {
  real<lower=0> rho;
}
model {
  rho ~ gamma(4, 2);
  for (n in 1:N) {
    stars[n] ~ popularity(rho);
  }
}
