# Four kinds of vehicle from 18 features of their silhouettes (Siebert, UCI).
task: classify
data: {file: vehicle.arff, target: Class}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
