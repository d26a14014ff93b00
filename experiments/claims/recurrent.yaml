claims:
  - id: nguyen-fewer-weights
    source: Nguyen and Trinh, abstract
    statement: With the feedback weights fixed, fewer weights and biases are trained than in traditional training.
    data: synthetic
    checks:
      - what: trained weights, fixed feedback over classic, one-link arm
        of: {spec: one-link-arm.yaml, trainer: narx-fixed-feedback, column: parameters}
        over: {trainer: narx-classic}
        at_most: 0.9
        tolerance: 1.0
      - what: trained weights, fixed feedback over classic, first Narendra plant
        of: {spec: narendra-1.yaml, trainer: narx-fixed-feedback, column: parameters}
        over: {trainer: narx-classic}
        at_most: 0.9
        tolerance: 1.0
    finding: >-
      This holds by construction. The network is no smaller, as the fixed weights are still stored and used.
      The paper's plant and its measured arm are lost, so simulated ones stand in.

  - id: nguyen-faster-training
    source: Nguyen and Trinh, abstract
    statement: With the feedback weights fixed, training is faster than traditional training.
    data: synthetic
    checks:
      - what: multiply-adds, fixed feedback over classic, one-link arm
        of: {spec: one-link-arm.yaml, trainer: narx-fixed-feedback, column: work}
        over: {trainer: narx-classic}
        at_most: 0.9
        tolerance: 1.2
      - what: multiply-adds, fixed feedback over classic, first Narendra plant
        of: {spec: narendra-1.yaml, trainer: narx-fixed-feedback, column: work}
        over: {trainer: narx-classic}
        at_most: 0.9
        tolerance: 1.2
      - what: seconds, fixed feedback over classic, first Narendra plant
        of: {spec: narendra-1.yaml, trainer: narx-fixed-feedback, column: fit_seconds}
        over: {trainer: narx-classic}
      - what: free-run test RMSE, fixed feedback over classic, one-link arm
        of: {spec: one-link-arm.yaml, trainer: narx-fixed-feedback, column: test_rmse}
        over: {trainer: narx-classic}
      - what: free-run test RMSE, fixed feedback over classic, first Narendra plant
        of: {spec: narendra-1.yaml, trainer: narx-fixed-feedback, column: test_rmse}
        over: {trainer: narx-classic}
    finding: >-
      Both have the same network, start, solver and number of epochs, so this compares the cost of an epoch,
      not of reaching the same error. The saving has a price that the abstract does not mention: with fixed
      feedback the free-run error is several times larger.

  - id: tanks-baselines
    source: Champneys, Beintema, Tóth, Schoukens and Rogers 2024
    statement: >-
      On the cascaded tanks, the best black-box baseline has a free-run RMSE of 0.306 V, a linear ARX model
      0.685 V and an MLP NARX model 2.04 V. The default narx should match the best.
    data: published
    checks:
      - what: narx, free-run test RMSE in V, against the best black box
        of: {spec: benchmarks/cascaded-tanks.yaml, trainer: narx, column: test_rmse}
        at_most: 0.306
        tolerance: 1.3
      - what: arx, free-run test RMSE in V, against the ARX baseline
        of: {spec: benchmarks/cascaded-tanks.yaml, trainer: arx, column: test_rmse}
        at_most: 0.685
        tolerance: 1.05
    finding: >-
      The default beats the ARX and NARX baselines but not the best black box. The training record has 1,024
      rows and overflows twice, so held-out blocks barely tell designs apart, and the result varies with the seed.

  - id: silverbox-baselines
    source: Champneys, Beintema, Tóth, Schoukens and Rogers 2024
    statement: >-
      On the Silverbox's multisine test, the best baseline has a free-run RMSE of 0.301 mV and a linear ARX
      model 6.95 mV. The default narx should match the best.
    data: published
    checks:
      - what: narx, free-run test RMSE in V, against the best baseline
        of: {spec: benchmarks/silverbox.yaml, trainer: narx, column: test_rmse}
        at_most: 0.000301
        tolerance: 1.2
      - what: arx, free-run test RMSE in V, within 5% of the ARX baseline
        of: {spec: benchmarks/silverbox.yaml, trainer: arx, column: test_rmse}
        at_least: 0.0066
        at_most: 0.0073
        tolerance: 1.05
      - what: narx on the arrow test, in V (the best baseline has 0.00026)
        of: {spec: benchmarks/silverbox-arrow.yaml, trainer: narx, column: test_rmse}
    finding: The arrow test goes beyond the amplitudes of training. It is shown and not judged.
