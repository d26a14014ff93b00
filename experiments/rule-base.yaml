# A network in place of a table of 25 rules. Each fold fills in five rules that it was not shown.
# The table is synthetic: put your own in its place.
task: fuzzy
data:
  file: ../data/rule_base.csv
  targets: [y]
  variables:
    x1: &levels
      labels:
        very low: tri(0, 0, 0.25)
        low: tri(0, 0.25, 0.5)
        medium: tri(0.25, 0.5, 0.75)
        high: tri(0.5, 0.75, 1)
        very high: tri(0.75, 1, 1)
    x2: *levels
    y: *levels
split: {folds: 5}
seeds: [0, 1, 2]
trainers: [fuzzy-lm, bcrisp, agcrisp, bafuzzy, befuzzy, vertex, fuzzy-linear, constant]
