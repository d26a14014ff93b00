# The daily range of ozone in Lisbon, from those of seven other pollutants. Folds mix the days.
# Public data: see data/README.md.
task: fuzzy
data:
  file: lisbon.csv
  inputs: [so2, pm10, no2, co, pm25, nox, "no"]
  targets: [o3]
  variables:
    o3: {corners: [o3_lo, o3_hi]}
    so2: {corners: [so2_lo, so2_hi]}
    pm10: {corners: [pm10_lo, pm10_hi]}
    no2: {corners: [no2_lo, no2_hi]}
    co: {corners: [co_lo, co_hi]}
    pm25: {corners: [pm25_lo, pm25_hi]}
    nox: {corners: [nox_lo, nox_hi]}
    "no": {corners: [no_lo, no_hi]}
split: {folds: 5}
trainers:
  # All cuts of an interval are alike, so two are enough.
  - {use: fuzzy-lm, cuts: 2}
  - {use: fuzzy-linear, cuts: 2}
  - {use: centre-range, cuts: 2}
  - {use: constant, cuts: 2}
