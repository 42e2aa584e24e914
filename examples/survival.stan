// A power law for the chance of reaching k or more, P(X >= k) = k^beta, from how often each whole part was seen.
// The prior is far too wide: above 0 there is no likelihood at all, and those points are rejected.
data {
  int<lower=1> K;
  array[K] int<lower=0> count;
}
parameters {
  real<lower=-100, upper=100> beta;
}
model {
  beta ~ uniform(-100, 100);
  for (k in 1:K) {
    target += count[k] * log(k ^ beta - (k + 1) ^ beta);
  }
}
