# Families of 425 measured true bugs (Gossner and co-authors 2015), scored on unseen species.
task: classify
data:
  file: heteroptera.csv
  target: Family
  exclude: [ID, Order, Suborder, Author, Source, Voucher_ID, Center_Sampling_region]
split: {folds: 5, groups: SpeciesID}
trainers:
  - sugeno
  - rules
  - {use: sklearn.ensemble.HistGradientBoostingClassifier, label: boosting}
  - {use: sklearn.ensemble.RandomForestClassifier, label: random-forest}
