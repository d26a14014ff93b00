# Nine features of six unbalanced classes of glass (German, UCI).
task: classify
data:
  file: glass.csv
  targets: [class]
split: {folds: 5}
seeds: [0, 1, 2, 3, 4]
trainers: [sugeno, {use: sugeno-gd, sets: 2}, svc, lda]
