// Two versions of a page, and the share of visitors that each converts.
data {
  int<lower=0> visitors_a, visitors_b;
  int<lower=0, upper=visitors_a> conversions_a;
  int<lower=0, upper=visitors_b> conversions_b;
}
parameters {
  real<lower=0, upper=1> a, b;
}
model {
  conversions_a ~ binomial(visitors_a, a);
  conversions_b ~ binomial(visitors_b, b);
}
