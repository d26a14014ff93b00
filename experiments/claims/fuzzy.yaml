# The paper judges its strategies by how well they fit, so these claims use the training error.
# Within an experiment, all five strategies get the same rows, layers, cuts and seeds.
claims:
  - id: fnett-1
    source: Villarreal and Arango 2014
    statement: The genetic algorithm fits about as well as backpropagation with crisp weights.
    data: reconstructed
    needs: most
    finding: >-
      It is within a factor of two on four experiments. On the polynomial, where Rprop reaches a very low
      error, its 600 generations end far behind.
    controls:
      - what: agcrisp untrained
        change: {agcrisp: {epochs: 0}}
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
      To reach the same error it needs about twice the work of the paper's finite differences, where three times
      would count as far more. Finite differences cost a pass for each weight, much as a generation costs a pass
      for each network. Against the exact gradient, which the paper did not have, it does cost far more.
    controls:
      - what: agcrisp stopped after one generation
        change: {agcrisp: {epochs: 1}}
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
      - what: EDIAV, the error at which agcrisp stops over that of numeric bcrisp
        of: {spec: costs/ediav-cost.yaml, trainer: agcrisp, column: train_mse_alpha}
        over: {trainer: bcrisp-numeric}
        at_least: 0.8
        at_most: 1.25
      - what: fuzzy function, the error at which agcrisp stops over that of numeric bcrisp
        of: {spec: costs/fuzzy-function-cost.yaml, trainer: agcrisp, column: train_mse_alpha}
        over: {trainer: bcrisp-numeric}
        at_least: 0.8
        at_most: 1.25

  - id: fnett-3
    source: Villarreal and Arango 2014
    statement: Fuzzy weights beat crisp ones where inputs are crisp and outputs fuzzy.
    data: reconstructed
    controls:
      - what: the fuzzy weights untrained
        change: {bafuzzy: {epochs: 0}, befuzzy: {epochs: 0}, vertex: {epochs: 0}}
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
    controls:
      - what: bcrisp untrained
        change: {bcrisp: {epochs: 0}}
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
      The whole order holds on three examples of four. On the fuzzy function bafuzzy is a little better than
      befuzzy. On two examples vertex is far behind, and not slightly.
    controls:
      - what: befuzzy untrained
        change: {befuzzy: {epochs: 0}}
    checks:
      - what: crisp to bell, training error of befuzzy over bafuzzy
        example: crisp to bell
        of: {spec: crisp-to-bell.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: crisp to bell, training error of bafuzzy over vertex
        example: crisp to bell
        of: {spec: crisp-to-bell.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: fuzzy function, training error of befuzzy over bafuzzy
        example: fuzzy function
        of: {spec: fuzzy-function.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: fuzzy function, training error of bafuzzy over vertex
        example: fuzzy function
        of: {spec: fuzzy-function.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of befuzzy over bafuzzy
        example: rule base
        of: {spec: rule-base.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of bafuzzy over vertex
        example: rule base
        of: {spec: rule-base.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of befuzzy over bafuzzy
        example: polynomial
        of: {spec: polynomial.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of bafuzzy over vertex
        example: polynomial
        of: {spec: polynomial.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 1
        tolerance: 2

  - id: fnett-6
    source: Villarreal and Arango 2014
    statement: On EDIAV the weights of bafuzzy and befuzzy end nearly crisp, while those of vertex widen until every label is "very possibly".
    data: reconstructed
    finding: >-
      bafuzzy and befuzzy learn the cases and stay nearly crisp. They also start crisp, so the last two checks
      make sure that they have learned. The weights of vertex do end far wider, but its answers stay
      informative. The paper's vertex rule is lost, and the reconstructed one need not share that fault.
    controls:
      - what: bafuzzy and befuzzy untrained
        change: {bafuzzy: {epochs: 0}, befuzzy: {epochs: 0}}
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
      - what: EDIAV, training error of bafuzzy over constant
        of: {spec: ediav.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: constant}
        at_most: 0.25
        tolerance: 2
      - what: EDIAV, training error of befuzzy over constant
        of: {spec: ediav.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: constant}
        at_most: 0.25
        tolerance: 2

  - id: fnett-7
    source: Villarreal and Arango 2014
    statement: bcrisp is the best strategy on the rule base and the polynomial, and by a wide margin on EDIAV.
    data: reconstructed
    finding: >-
      bcrisp is the best on all three, clearly on the polynomial and narrowly on the rule base. But on EDIAV its
      error is not down to half of bafuzzy's, which would count as a wide margin.
    controls:
      - what: bcrisp untrained
        change: {bcrisp: {epochs: 0}}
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
        at_most: 0.5
        tolerance: 2
      - what: EDIAV, training error of bcrisp over bafuzzy
        of: {spec: ediav.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: bafuzzy}
        at_most: 0.5
        tolerance: 2
      - what: EDIAV, training error of bcrisp over befuzzy
        of: {spec: ediav.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: befuzzy}
        at_most: 0.5
        tolerance: 2
      - what: EDIAV, training error of bcrisp over vertex
        of: {spec: ediav.yaml, trainer: bcrisp, column: train_mse_alpha}
        over: {trainer: vertex}
        at_most: 0.5
        tolerance: 2

  - id: fnett-8
    source: Villarreal and Arango 2014
    statement: The cost is proportional to the number of cuts.
    data: reconstructed
    finding: >-
      Counted work is proportional to the cuts by construction, so the times are the evidence that nothing
      else grows faster.
    controls:
      - what: 5 cuts on both sides
        change: {bcrisp-20: {cuts: 5}, bafuzzy-20: {cuts: 5}}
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

  - id: fnett-9
    source: Villarreal and Arango 2014
    statement: In general, fuzzy weights fit better than crisp ones.
    data: reconstructed
    needs: most
    finding: >-
      They are better on one experiment of five, the one with crisp inputs. On the other four, bcrisp beats all
      three rules for fuzzy weights. The paper itself finds bcrisp best on three of those.
    controls:
      - what: the fuzzy weights untrained
        change: {bafuzzy: {epochs: 0}, befuzzy: {epochs: 0}, vertex: {epochs: 0}}
    checks:
      - what: EDIAV, training error of bafuzzy over bcrisp
        example: EDIAV
        of: {spec: ediav.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: EDIAV, training error of befuzzy over bcrisp
        example: EDIAV
        of: {spec: ediav.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: EDIAV, training error of vertex over bcrisp
        example: EDIAV
        of: {spec: ediav.yaml, trainer: vertex, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: crisp to bell, training error of bafuzzy over bcrisp
        example: crisp to bell
        of: {spec: crisp-to-bell.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: crisp to bell, training error of befuzzy over bcrisp
        example: crisp to bell
        of: {spec: crisp-to-bell.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: crisp to bell, training error of vertex over bcrisp
        example: crisp to bell
        of: {spec: crisp-to-bell.yaml, trainer: vertex, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: fuzzy function, training error of bafuzzy over bcrisp
        example: fuzzy function
        of: {spec: fuzzy-function.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: fuzzy function, training error of befuzzy over bcrisp
        example: fuzzy function
        of: {spec: fuzzy-function.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: fuzzy function, training error of vertex over bcrisp
        example: fuzzy function
        of: {spec: fuzzy-function.yaml, trainer: vertex, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of bafuzzy over bcrisp
        example: rule base
        of: {spec: rule-base.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of befuzzy over bcrisp
        example: rule base
        of: {spec: rule-base.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: rule base, training error of vertex over bcrisp
        example: rule base
        of: {spec: rule-base.yaml, trainer: vertex, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of bafuzzy over bcrisp
        example: polynomial
        of: {spec: polynomial.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of befuzzy over bcrisp
        example: polynomial
        of: {spec: polynomial.yaml, trainer: befuzzy, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2
      - what: polynomial, training error of vertex over bcrisp
        example: polynomial
        of: {spec: polynomial.yaml, trainer: vertex, column: train_mse_alpha}
        over: {trainer: bcrisp}
        at_most: 1
        tolerance: 2

  - id: fnett-10
    source: Villarreal and Arango 2014
    statement: bafuzzy does acceptably in all the experiments except EDIAV.
    data: reconstructed
    finding: >-
      Acceptable is read as at most a quarter of the error of a constant answer. bafuzzy is acceptable on all
      five, EDIAV included. The paper's 34 cases and its learning rate are lost, and the rate here adapts
      itself.
    controls:
      - what: bafuzzy untrained
        change: {bafuzzy: {epochs: 0}}
    checks:
      - what: EDIAV, training error of bafuzzy over constant
        of: {spec: ediav.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: constant}
        at_least: 0.25
        tolerance: 2
      - what: crisp to bell, training error of bafuzzy over constant
        of: {spec: crisp-to-bell.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: constant}
        at_most: 0.25
        tolerance: 2
      - what: fuzzy function, training error of bafuzzy over constant
        of: {spec: fuzzy-function.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: constant}
        at_most: 0.25
        tolerance: 2
      - what: rule base, training error of bafuzzy over constant
        of: {spec: rule-base.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: constant}
        at_most: 0.25
        tolerance: 2
      - what: polynomial, training error of bafuzzy over constant
        of: {spec: polynomial.yaml, trainer: bafuzzy, column: train_mse_alpha}
        over: {trainer: constant}
        at_most: 0.25
        tolerance: 2

tables:
  - title: FNetT's five experiments, training mse_alpha
    specs: &experiments [ediav.yaml, crisp-to-bell.yaml, fuzzy-function.yaml, rule-base.yaml, polynomial.yaml]
    trainers: &trainers [bcrisp, agcrisp, bafuzzy, befuzzy, vertex, fuzzy-lm, fuzzy-linear]
    column: train_mse_alpha
    note: >-
      The paper's table is lost. Data and update rules are reconstructed from its prose.
      fuzzy-lm may choose another rule of propagation than the paper's, so its lead here is not one of training alone.
  - title: FNetT's five experiments, mse_alpha on unseen inputs
    specs: *experiments
    trainers: *trainers
    column: test_mse_alpha
    note: The rule base is scored on the rules that each of five folds leaves out.

set:
  rule-base.yaml: {seeds: "[0, 1]"}
