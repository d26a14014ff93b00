# The paper judges its strategies by how well they fit, so these claims use the training error.
claims:
  - id: fnett-1
    source: Villarreal and Arango 2014
    statement: The genetic algorithm fits about as well as backpropagation with crisp weights.
    data: reconstructed
    needs: most
    finding: >-
      It is within a factor of two on four experiments. On the polynomial, where Rprop reaches a very low
      error, its 600 generations end far behind.
    checks:
      - what: EDIAV, training error of agcrisp over bcrisp
        of: {spec: ediav.yaml, trainer: agcrisp, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 3
        tolerance: 3
      - what: crisp to bell, training error of agcrisp over bcrisp
        of: {spec: crisp-to-bell.yaml, trainer: agcrisp, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 3
        tolerance: 3
      - what: fuzzy function, training error of agcrisp over bcrisp
        of: {spec: fuzzy-function.yaml, trainer: agcrisp, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 3
        tolerance: 3
      - what: rule base, training error of agcrisp over bcrisp
        of: {spec: rule-base.yaml, trainer: agcrisp, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 3
        tolerance: 3
      - what: polynomial, training error of agcrisp over bcrisp
        of: {spec: polynomial.yaml, trainer: agcrisp, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 3
        tolerance: 3

  - id: fnett-2
    source: Villarreal and Arango 2014
    statement: The genetic algorithm costs far more, most of all on EDIAV.
    data: reconstructed
    finding: >-
      To reach the same error it needs more work than the paper's finite differences, and the gap is widest
      on EDIAV. But on the fuzzy function it stays under the factor of three fixed beforehand: finite
      differences cost a pass for each weight, much as a generation costs a pass for each network. Against
      the exact gradient it does cost far more.
    checks:
      - what: EDIAV, work to the same error, agcrisp over the paper's numeric bcrisp
        of: {spec: costs/ediav-cost.yaml, trainer: agcrisp, column: work}
        over: {trainer: bcrisp-numeric}
        at_least: 3
        tolerance: 2
      - what: EDIAV, the same over bcrisp with its exact gradient
        of: {spec: costs/ediav-cost.yaml, trainer: agcrisp, column: work}
        over: {trainer: bcrisp}
      - what: EDIAV, time of agcrisp over numeric bcrisp
        of: {spec: costs/ediav-cost.yaml, trainer: agcrisp, column: fit_seconds}
        over: {trainer: bcrisp-numeric}
      - what: fuzzy function, work to the same error, agcrisp over the paper's numeric bcrisp
        of: {spec: costs/fuzzy-function-cost.yaml, trainer: agcrisp, column: work}
        over: {trainer: bcrisp-numeric}
        at_least: 3
        tolerance: 2
      - what: fuzzy function, the same over bcrisp with its exact gradient
        of: {spec: costs/fuzzy-function-cost.yaml, trainer: agcrisp, column: work}
        over: {trainer: bcrisp}
      - what: fuzzy function, time of agcrisp over numeric bcrisp
        of: {spec: costs/fuzzy-function-cost.yaml, trainer: agcrisp, column: fit_seconds}
        over: {trainer: bcrisp-numeric}

  - id: fnett-3
    source: Villarreal and Arango 2014
    statement: Fuzzy weights beat crisp ones where inputs are crisp and outputs fuzzy.
    data: reconstructed
    checks:
      - what: crisp to bell, training error of bafuzzy over bcrisp
        of: {spec: crisp-to-bell.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 0.5
        tolerance: 2
      - what: crisp to bell, training error of befuzzy over bcrisp
        of: {spec: crisp-to-bell.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 0.5
        tolerance: 2
      - what: crisp to bell, training error of vertex over bcrisp
        of: {spec: crisp-to-bell.yaml, trainer: vertex, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 0.5
        tolerance: 2

  - id: fnett-4
    source: Villarreal and Arango 2014
    statement: Where inputs and outputs are both fuzzy, crisp weights are not far behind fuzzy ones.
    data: reconstructed
    finding: >-
      Here bcrisp even beats bafuzzy and befuzzy, whose rules do not follow the gradient of the error that
      is scored.
    checks:
      - what: fuzzy function, training error of bcrisp over bafuzzy
        of: {spec: fuzzy-function.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 3
        tolerance: 2
      - what: fuzzy function, training error of bcrisp over befuzzy
        of: {spec: fuzzy-function.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: befuzzy}
        at_most: 3
        tolerance: 2
      - what: fuzzy function, training error of bcrisp over vertex
        of: {spec: fuzzy-function.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 3
        tolerance: 2

  - id: fnett-5
    source: Villarreal and Arango 2014
    statement: Among fuzzy weights, befuzzy is slightly best and vertex slightly worst in most of the examples.
    data: reconstructed
    needs: most
    finding: >-
      It holds narrowly. befuzzy and bafuzzy are close, but vertex is the best of the three on the fuzzy
      function and the rule base.
    checks:
      - what: crisp to bell, training error of befuzzy over bafuzzy
        of: {spec: crisp-to-bell.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: crisp to bell, training error of bafuzzy over vertex
        of: {spec: crisp-to-bell.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: fuzzy function, training error of befuzzy over bafuzzy
        of: {spec: fuzzy-function.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: fuzzy function, training error of bafuzzy over vertex
        of: {spec: fuzzy-function.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of befuzzy over bafuzzy
        of: {spec: rule-base.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of bafuzzy over vertex
        of: {spec: rule-base.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of befuzzy over bafuzzy
        of: {spec: polynomial.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of bafuzzy over vertex
        of: {spec: polynomial.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2

  - id: fnett-6
    source: Villarreal and Arango 2014
    statement: On EDIAV the weights of bafuzzy and befuzzy end nearly crisp, while those of vertex widen until every label is "very possibly".
    data: reconstructed
    finding: >-
      The first half holds, and the weights of vertex do end wider. But they stay narrow, and its answers
      stay informative. The paper's vertex rule is lost, and the reconstructed one need not share its fault.
    checks:
      - what: mean ambiguity of the weights of bafuzzy
        of: {spec: ediav.yaml, trainer: bafuzzy, column: weight_ambiguity}
        at_most: 0.05
        tolerance: 2
        slack: 0.003
      - what: mean ambiguity of the weights of befuzzy
        of: {spec: ediav.yaml, trainer: befuzzy, column: weight_ambiguity}
        at_most: 0.05
        tolerance: 2
        slack: 0.003
      - what: ambiguity of the weights, vertex over bafuzzy
        of: {spec: ediav.yaml, trainer: vertex, column: weight_ambiguity}
        over: {trainer: bafuzzy}
        at_least: 5
        tolerance: 2
      - what: share of the answers of vertex in which every label is "very possibly"
        of: {spec: ediav.yaml, trainer: vertex, column: train_every_label}
        at_least: 0.5
        slack: 0.1

  - id: fnett-7
    source: Villarreal and Arango 2014
    statement: bcrisp is the best strategy on the rule base, the polynomial and EDIAV.
    data: reconstructed
    finding: >-
      bcrisp is clearly best on the polynomial and narrowly on the rule base. On EDIAV vertex fits the 34
      cases slightly better, as its trapezoids have four times the parameters. The paper's wide margin there
      does not appear.
    checks:
      - what: rule base, training error of bcrisp over agcrisp
        of: {spec: rule-base.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: agcrisp}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of bcrisp over bafuzzy
        of: {spec: rule-base.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of bcrisp over befuzzy
        of: {spec: rule-base.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: befuzzy}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of bcrisp over vertex
        of: {spec: rule-base.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of bcrisp over agcrisp
        of: {spec: polynomial.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: agcrisp}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of bcrisp over bafuzzy
        of: {spec: polynomial.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of bcrisp over befuzzy
        of: {spec: polynomial.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: befuzzy}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of bcrisp over vertex
        of: {spec: polynomial.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: EDIAV, training error of bcrisp over agcrisp
        of: {spec: ediav.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: agcrisp}
        at_most: 1
        tolerance: 2
      - what: EDIAV, training error of bcrisp over bafuzzy
        of: {spec: ediav.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: EDIAV, training error of bcrisp over befuzzy
        of: {spec: ediav.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: befuzzy}
        at_most: 1
        tolerance: 2
      - what: EDIAV, training error of bcrisp over vertex
        of: {spec: ediav.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2

  - id: fnett-8
    source: Villarreal and Arango 2014
    statement: The cost is proportional to the number of cuts.
    data: reconstructed
    finding: >-
      Counted work is proportional to the cuts by construction, so the times are the evidence that nothing
      else grows faster.
    checks:
      - what: work of bcrisp at 20 cuts over 5
        of: {spec: costs/cuts-cost.yaml, trainer: bcrisp-20, column: work}
        over: {trainer: bcrisp-5}
        at_least: 3.5
        at_most: 4.5
        tolerance: 1.01
      - what: time of bcrisp at 20 cuts over 5
        of: {spec: costs/cuts-cost.yaml, trainer: bcrisp-20, column: fit_seconds}
        over: {trainer: bcrisp-5}
      - what: work of bafuzzy at 20 cuts over 5
        of: {spec: costs/cuts-cost.yaml, trainer: bafuzzy-20, column: work}
        over: {trainer: bafuzzy-5}
        at_least: 3.5
        at_most: 4.5
        tolerance: 1.01
      - what: time of bafuzzy at 20 cuts over 5
        of: {spec: costs/cuts-cost.yaml, trainer: bafuzzy-20, column: fit_seconds}
        over: {trainer: bafuzzy-5}

tables:
  - title: FNetT's five experiments, training mse_alpha
    specs: &experiments [ediav.yaml, crisp-to-bell.yaml, fuzzy-function.yaml, rule-base.yaml, polynomial.yaml]
    column: train_mse_alpha
    note: The paper's table is lost. Data and update rules are reconstructed from its prose.
  - title: FNetT's five experiments, mse_alpha on unseen inputs
    specs: *experiments
    column: test_mse_alpha
    note: The rule base is scored on the rules that each of five folds leaves out.

set:
  rule-base.yaml: {seeds: "[0, 1]"}
