# Three penguin species, with two categories and a few gaps (Gorman, Williams and Fraser 2014).
task: classify
data: {file: penguins.csv, target: species}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
