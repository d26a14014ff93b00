# Triangular prices of 15 houses from five crisp inputs. Public data: see data/README.md.
task: fuzzy
data:
  file: house_prices.csv
  inputs: [x1, x2, x3, x4, x5]
  targets: [price]
  variables:
    price: {center: y, spread: y_spread}
split: {folds: 5}
seeds: [0, 1, 2]
trainers: [fuzzy-lm, bcrisp, vertex, fuzzy-linear, centre-range]
