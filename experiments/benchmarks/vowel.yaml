# Eleven vowels (Deterding, UCI). Each fold is scored on speakers that it did not train on.
task: classify
data: {file: vowel.arff, target: Class, exclude: [Train or Test, Sex]}
split: {folds: 5, groups: Speaker Number}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
