// A Yule-Simon distribution for GitHub's stars, from how many repositories had at least 1, 2, 4, ... of them.
// It shows a user's own function at work. The estimate is precise, but one Yule-Simon fits these counts poorly.
functions {
  real log_at_least(int stars, real rho) {
    return log(rho) + lbeta(stars, rho);
  }
}
data {
  int<lower=1> B;
  array[B] int<lower=1> threshold;
  array[B] int<lower=0> at_least;
}
parameters {
  real<lower=0> rho;
}
model {
  rho ~ exponential(1);
  for (b in 1:B) {
    real here = log_at_least(threshold[b], rho) - log_at_least(threshold[1], rho);
    if (b < B) {
      real next = log_at_least(threshold[b + 1], rho) - log_at_least(threshold[1], rho);
      target += (at_least[b] - at_least[b + 1]) * log_diff_exp(here, next);
    } else {
      target += at_least[b] * here;
    }
  }
}
