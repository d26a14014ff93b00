# Sixteen shape features of seven bean varieties (Koklu and Ozkan 2020): too many for sugeno-gd's grid.
task: classify
data:
  file: dry_bean.csv
  targets: [Class]
split: {folds: 5}
trainers: [sugeno, svc, lda]
