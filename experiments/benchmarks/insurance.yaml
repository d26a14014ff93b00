# Simulated medical charges (Lantz), with three categories.
task: regress
data: {file: insurance.csv, target: charges}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingRegressor, label: boosting}
