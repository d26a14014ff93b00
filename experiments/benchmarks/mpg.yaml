# Fuel use of 398 cars (StatLib, UCI). The column of names is left out as an identifier.
task: regress
data: {file: mpg.csv, target: mpg}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingRegressor, label: boosting}
