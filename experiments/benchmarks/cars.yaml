# The price range of 33 car models, from the ranges of seven measurements.
# Public data: see data/README.md.
task: fuzzy
data:
  file: cars.csv
  inputs: [engine_cc, top_speed, acceleration, wheelbase, length, width, height]
  targets: [price]
  variables:
    price: {corners: [price_lo, price_hi]}
    engine_cc: {corners: [engine_cc_lo, engine_cc_hi]}
    top_speed: {corners: [top_speed_lo, top_speed_hi]}
    acceleration: {corners: [acceleration_lo, acceleration_hi]}
    wheelbase: {corners: [wheelbase_lo, wheelbase_hi]}
    length: {corners: [length_lo, length_hi]}
    width: {corners: [width_lo, width_hi]}
    height: {corners: [height_lo, height_hi]}
split: {folds: 5}
seeds: [0, 1, 2]
trainers:
  # All cuts of an interval are alike, so two are enough.
  - {use: fuzzy-lm, cuts: 2}
  - {use: fuzzy-linear, cuts: 2}
  - {use: centre-range, cuts: 2}
  - {use: constant, cuts: 2}
