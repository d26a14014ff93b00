claims:
  - id: fang-accuracy
    source: Fang, Takagi-Sugeno networks for the classification of grain pests
    statement: One Takagi-Sugeno network for each class recognises 95.6% of six species of grain pest.
    data: synthetic
    testable: false
    controls:
      - what: learning all but off
        change: {sugeno-gd: {epochs: 1, rate: 1e-9}}
    checks:
      - what: accuracy of sugeno-gd on six species, five folds
        of: {spec: pests-six.yaml, trainer: sugeno-gd, column: test_accuracy, summary: mean}
        at_least: 0.956
        tolerance: 1.01
      - what: the same for sugeno
        of: {spec: pests-six.yaml, trainer: sugeno, column: test_accuracy, summary: mean}
        tolerance: 1.015
      - what: the same for svc
        of: {spec: pests-six.yaml, trainer: svc, column: test_accuracy, summary: mean}
        tolerance: 1.01
      - what: the same for lda
        of: {spec: pests-six.yaml, trainer: lda, column: test_accuracy, summary: mean}
        tolerance: 1.01
    finding: >-
      The paper's features, species and data are unpublished. Synthetic data can be made to give any accuracy,
      so this shows that the method works and cannot confirm the figure. The references show how easy the data is.

  - id: jang-mackey-glass
    kind: other
    source: Jang 1993, ANFIS
    statement: Sixteen rules predict the Mackey-Glass series six steps ahead with an RMSE of 0.007 standard deviations.
    data: published
    controls:
      - what: one rule, which is a linear model
        change: {grid: {rules: 1, sets: "null"}}
    checks:
      - what: check-set nrmse of a grid of two sets an input, median of five seeds
        of: {spec: benchmarks/mackey-glass.yaml, trainer: grid, column: test_nrmse}
        at_most: 0.007
        tolerance: 1.1
    finding: >-
      The rule base has Jang's size, with Gaussian sets where his are bells, and is trained by sugeno, not by his
      hybrid rule. Its penalty is chosen on the training rows.
