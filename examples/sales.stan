// A week's sales against its discount. The shops and figures in sales.csv are made up.
data {
  int<lower=0> N;
  vector[N] discount, sales;
}
parameters {
  real base, lift;
  real<lower=0> noise;
}
model {
  base ~ normal(100, 50);
  lift ~ normal(0, 5);
  noise ~ exponential(0.1);
  sales ~ normal(base + lift * discount, noise);
}
