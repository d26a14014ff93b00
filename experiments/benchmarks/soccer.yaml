# The range of the players' weights in 20 French teams, from those of their heights and ages.
# Public data: see data/README.md.
task: fuzzy
data:
  file: soccer.csv
  inputs: [height, age]
  targets: [weight]
  variables:
    weight: {corners: [weight_lo, weight_hi]}
    height: {corners: [height_lo, height_hi]}
    age: {corners: [age_lo, age_hi]}
split: {folds: 5}
seeds: [0, 1, 2]
trainers:
  # All cuts of an interval are alike, so two are enough.
  - {use: fuzzy-lm, cuts: 2}
  - {use: fuzzy-linear, cuts: 2}
  - {use: centre-range, cuts: 2}
  - {use: constant, cuts: 2}
