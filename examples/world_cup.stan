// Germany scored after 11 and 23 minutes of their 2014 semi-final. How many more goals will they score?
data {
  int<lower=0> N;
  vector<lower=0>[N] minutes_between;
  real<lower=0> minutes_left;
}
parameters {
  real<lower=0> rate;  // goals per game of 90 minutes
}
model {
  rate ~ gamma(1.3, 1);
  minutes_between / 90 ~ exponential(rate);
}
generated quantities {
  real expected_goals = rate * minutes_left / 90;
  int more_goals = poisson_rng(expected_goals);
  // The mean of this is the chance of five or more. It has less noise than `more_goals >= 5` would.
  real five_or_more = 1;
  for (goals in 0:4) {
    five_or_more -= exp(poisson_lpmf(goals | expected_goals));
  }
}
