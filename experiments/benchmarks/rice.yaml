# Two rice varieties from seven shape features (Cinar and Koklu 2019).
task: classify
data: {file: rice.csv, target: Class}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
