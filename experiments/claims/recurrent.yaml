set:
  benchmarks/silverbox.yaml: {seeds: "[0, 1, 2]"}
  benchmarks/silverbox-arrow.yaml: {seeds: "[0, 1, 2]"}

claims:
  - id: nguyen-fewer-weights
    source: &nguyen Nguyen and Trinh, abstract
    statement: With the feedback weights fixed, fewer weights and biases are trained than in traditional training.
    data: synthetic
    controls:
      - what: no weight fixed on either side
        change: {fixed: {use: narx-classic}}
    checks:
      - what: one-link arm, trained weights, fixed feedback over classic
        of: {spec: costs/feedback-arm.yaml, trainer: fixed, column: parameters}
        over: {trainer: classic}
        at_most: 0.9
        tolerance: 1.0
      - what: first Narendra plant, trained weights, fixed feedback over classic
        of: {spec: costs/feedback-narendra.yaml, trainer: fixed, column: parameters}
        over: {trainer: classic}
        at_most: 0.9
        tolerance: 1.0
    finding: >-
      This holds by construction. The network is no smaller, as the fixed weights are still stored and used.
      The paper's plant and its measured arm are lost, so simulated ones stand in.

  - id: nguyen-faster-training
    source: *nguyen
    statement: With the feedback weights fixed, training is faster than traditional training.
    data: synthetic
    controls:
      - what: no weight fixed on either side
        change: {fixed: {use: narx-classic}}
    checks:
      - what: one-link arm, multiply-adds to the same training error, fixed feedback over classic
        of: {spec: costs/feedback-arm.yaml, trainer: fixed, column: work}
        over: {trainer: classic}
        at_equal: train_rmse
        at_most: 0.9
        tolerance: 3
      - what: one-link arm, multiply-adds of 40 epochs, fixed feedback over classic
        of: {spec: costs/feedback-arm.yaml, trainer: fixed, column: work, where: {epochs: 40}}
        over: {trainer: classic}
        at_most: 0.9
      - what: one-link arm, free-run test RMSE after 40 epochs, fixed feedback over classic
        of: {spec: costs/feedback-arm.yaml, trainer: fixed, column: test_rmse, where: {epochs: 40}}
        over: {trainer: classic}
      - what: first Narendra plant, multiply-adds to the same training error, fixed feedback over classic
        of: {spec: costs/feedback-narendra.yaml, trainer: fixed, column: work}
        over: {trainer: classic}
        at_equal: train_rmse
        at_most: 0.9
        tolerance: 3
      - what: first Narendra plant, multiply-adds of 40 epochs, fixed feedback over classic
        of: {spec: costs/feedback-narendra.yaml, trainer: fixed, column: work, where: {epochs: 40}}
        over: {trainer: classic}
        at_most: 0.9
      - what: first Narendra plant, free-run test RMSE after 40 epochs, fixed feedback over classic
        of: {spec: costs/feedback-narendra.yaml, trainer: fixed, column: test_rmse, where: {epochs: 40}}
        over: {trainer: classic}
    finding: >-
      An epoch costs about half as much, but more epochs are needed, so reaching the same error is not clearly
      cheaper on the arm and is dearer on the plant. After the same epochs, the error with fixed feedback is
      about twice as large, which the abstract does not mention. Both sides have the same network, solver and
      choice of starting scale, and the work of that choice is counted for neither.

  - id: silverbox-arx
    kind: other
    source: &baselines Champneys, Beintema, Tóth, Schoukens and Rogers 2024
    statement: On the Silverbox's multisine test, a linear ARX model has a free-run RMSE of 6.95 mV.
    data: published
    controls:
      - what: a first-order model
        change: {arx: {lags: 1}}
    checks:
      - what: arx, free-run test RMSE in V, within 5% of the baseline
        of: {spec: benchmarks/silverbox.yaml, trainer: arx, column: test_rmse}
        at_least: 0.0066
        at_most: 0.0073
        tolerance: 1.05

  - id: tanks-baselines
    kind: goal
    source: *baselines
    statement: On the cascaded tanks, the default should match the best black-box baseline's free-run RMSE of 0.306 V.
    data: published
    controls:
      - what: a linear model
        change: {state-space: {units: 0}}
    checks:
      - what: state-space, free-run test RMSE in V
        of: {spec: benchmarks/cascaded-tanks.yaml, trainer: state-space, column: test_rmse}
        at_most: 0.306
        tolerance: 1.3
      - what: arx, where the ARX baseline has 0.685
        of: {spec: benchmarks/cascaded-tanks.yaml, trainer: arx, column: test_rmse}
    finding: &in-view This test record was in view while the default was developed, so the figure may flatter it.

  - id: silverbox-baselines
    kind: goal
    source: *baselines
    statement: On the Silverbox's multisine test, the default should match the best baseline's free-run RMSE of 0.301 mV.
    data: published
    controls:
      - what: a linear model
        change: {state-space: {units: 0}}
    checks:
      - what: state-space, free-run test RMSE in V
        of: {spec: benchmarks/silverbox.yaml, trainer: state-space, column: test_rmse}
        at_most: 0.000301
        tolerance: 1.2
    finding: *in-view

  - id: silverbox-arrow
    kind: goal
    source: *baselines
    statement: >-
      On the Silverbox's arrow test, which goes beyond the amplitudes of training, the default should match the
      best baseline's free-run RMSE of 0.26 mV.
    data: published
    controls:
      - what: a linear model
        change: {state-space: {units: 0}}
    checks:
      - what: state-space, free-run test RMSE in V
        of: {spec: benchmarks/silverbox-arrow.yaml, trainer: state-space, column: test_rmse}
        at_most: 0.00026
        tolerance: 1.2
    finding: >-
      The default has to extrapolate here, as no training row is so large. This test record was in view while
      the default was developed.
