# Thyroid disease in 6% of the patients (Quinlan and the Garavan Institute, UCI), with gaps.
task: classify
data: {file: sick.arff, target: Class}
split: {folds: 5}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
