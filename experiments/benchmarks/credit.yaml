# German credit (Hofmann, UCI): 20 inputs, most of them categories.
task: classify
data: {file: credit.csv, target: default}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
