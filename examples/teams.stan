// Each side's goals are Poisson, at a rate set by its attack and by the other's defence.
data {
  int<lower=0> N;
  int<lower=1> teams;
  array[N] int<lower=1, upper=teams> home_team, away_team;
  array[N] int<lower=0> home_score, away_score;
}
parameters {
  real base;
  real home_advantage;
  real<lower=0> attack_spread, defence_spread;
  vector<multiplier=attack_spread>[teams] attack;
  vector<multiplier=defence_spread>[teams] defence;
}
model {
  base ~ normal(0, 1);
  home_advantage ~ normal(0, 0.5);
  attack_spread ~ normal(0, 0.5);
  defence_spread ~ normal(0, 0.5);
  attack ~ normal(0, attack_spread);
  defence ~ normal(0, defence_spread);
  home_score ~ poisson_log(base + home_advantage + attack[home_team] - defence[away_team]);
  away_score ~ poisson_log(base + attack[away_team] - defence[home_team]);
}
