// When did the rate of daily faults change? The data are simulated, with a fall from 4 to 2 after day 40.
data {
  int<lower=2> N;
  array[N] int<lower=0> faults;
}
parameters {
  int<lower=1, upper=N - 1> last_early_day;
  real<lower=0> early;
  real<lower=0> late;
}
model {
  early ~ exponential(0.25);
  late ~ exponential(0.25);
  for (day in 1:N) {
    faults[day] ~ poisson(day <= last_early_day ? early : late);
  }
}
