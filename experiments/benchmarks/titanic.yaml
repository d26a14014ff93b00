# Who survived the Titanic, with categories and many gaps. The excluded columns repeat others.
task: classify
data:
  file: titanic.csv
  target: survived
  exclude: [alive, class, who, adult_male, embark_town, alone]
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
