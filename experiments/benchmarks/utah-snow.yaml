# The interval of the design snow load at 415 stations in and around Utah, from their crisp positions.
# Public data: see data/README.md.
task: fuzzy
data:
  file: utsnow.csv
  inputs: [latitude, longitude, elevation]
  targets: [snow_load]
  variables:
    snow_load: {corners: [snow_load_lo, snow_load_hi]}
split: {folds: 5}
trainers:
  # All cuts of an interval are alike, so two are enough.
  - {use: fuzzy-lm, cuts: 2}
  - {use: fuzzy-linear, cuts: 2}
  - {use: centre-range, cuts: 2}
  - {use: constant, cuts: 2}
