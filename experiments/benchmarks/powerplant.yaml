# A power plant's output from the weather (Tüfekci and Kaya, UCI).
task: regress
data: {file: powerplant.csv, target: PE}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingRegressor, label: boosting}
