# The strength of concrete from its mixture and age (Yeh 1998, UCI).
task: regress
data: {file: concrete.csv, target: strength}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingRegressor, label: boosting}
