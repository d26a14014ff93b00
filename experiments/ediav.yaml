# Environmental impact of landfills: 34 inputs in words give the final coefficient CFIN.
# The cases are synthetic, rated by the published EDIAV expert model. The paper's own cases are unpublished.
task: fuzzy
data:
  file: ../data/ediav.csv
  targets: [CFIN]
  variables:
    # The probability of contaminating each factor, and the factor's value.
    P_surface_water: &probability
      labels:
        Nula: trap(0, 0, 0.75, 1.25)
        Baja: tri(0.75, 1.25, 1.75)
        Alta: tri(1.25, 1.75, 2)
        Inminente: tri(1.75, 2, 2)
    P_ground_water: *probability
    P_soil: *probability
    P_air: *probability
    P_ecosystems: *probability
    P_health: *probability
    V_surface_water: &value
      labels:
        Nulo: trap(0, 0, 1.5, 2.5)
        Bajo: trap(1.5, 2.5, 3.5, 4.5)
        Medio: tri(3.5, 4.5, 5)
        Alto: tri(4.5, 5, 5)
    V_ground_water: *value
    V_soil: *value
    V_air: *value
    V_ecosystems: *value
    V_health: *value
    I_landscape:
      labels:
        Ausente: 0
        Presente: 10
    # How the landfill's treatment scales the impact on each factor.
    T_surface_water:
      range: [0, 2]
      labels:
        Nada: tri(0.75, 1, 1.25)
        Quema: tri(0.5, 0.75, 1)
        Recubrimiento: trap(1.5, 1.75, 2, 2)
        Mixto: tri(0.75, 1, 1.25)
    T_ground_water:
      range: [0, 2]
      labels:
        Nada: tri(0.75, 1, 1.25)
        Quema: tri(0.5, 0.75, 1)
        Recubrimiento: tri(0.75, 1, 1.25)
        Mixto: tri(0.75, 1, 1.25)
    T_soil:
      range: [0, 2]
      labels:
        Nada: tri(0.75, 1, 1.25)
        Quema: tri(0.75, 1, 1.25)
        Recubrimiento: tri(1, 1.25, 1.5)
        Mixto: tri(1, 1.25, 1.5)
    T_air:
      range: [0, 2]
      labels:
        Nada: tri(0.75, 1, 1.25)
        Quema: trap(1.5, 1.75, 2, 2)
        Recubrimiento: tri(0.25, 0.5, 0.75)
        Mixto: trap(1.5, 1.75, 2, 2)
    T_ecosystems:
      range: [0, 2]
      labels:
        Nada: tri(0.75, 1, 1.25)
        Quema: trap(1.5, 1.75, 2, 2)
        Recubrimiento: trap(1.5, 1.75, 2, 2)
        Mixto: trap(1.5, 1.75, 2, 2)
    T_health:
      range: [0, 2]
      labels:
        Nada: tri(0.75, 1, 1.25)
        Quema: tri(1.25, 1.5, 1.75)
        Recubrimiento: tri(0.5, 0.75, 1)
        Mixto: tri(0.5, 0.75, 1)
    T_landscape:
      range: [0, 2]
      labels:
        Nada: tri(0.75, 1, 1.25)
        Quema: trap(1.5, 1.75, 2, 2)
        Recubrimiento: tri(0.5, 0.75, 1)
        Mixto: trap(1.5, 1.75, 2, 2)
    # Kinds of waste, then evident impacts. A list of labels divides the range evenly.
    tyres: {range: [0, 5], labels: [Pocos, Algunos, Muchos]}
    industrial_waste: {range: [0, 25], labels: [Pocos, Algunos, Muchos]}
    liquid_waste: {range: [0, 30], labels: [Pocos, Algunos, Muchos]}
    batteries: {range: [0, 10], labels: [Pocos, Algunos, Muchos]}
    pesticides: {range: [0, 10], labels: [Pocos, Algunos, Muchos]}
    other_waste: {range: [0, 20], labels: [Pocos, Algunos, Muchos]}
    leachate: {range: [0, 30], labels: [Pocos, Algunos, Muchos]}
    tyre_burning: {range: [0, 25], labels: [Pocos, Algunos, Muchos]}
    open_burning: {range: [0, 30], labels: [Pocos, Algunos, Muchos]}
    vermin: {range: [0, 10], labels: [Pocos, Algunos, Muchos]}
    scavenging: {range: [0, 20], labels: [Pocos, Algunos, Muchos]}
    permeable_ground: {range: [0, 25], labels: [Pocos, Algunos, Muchos]}
    wind_dispersal: {range: [0, 10], labels: [Pocos, Algunos, Muchos]}
    size: {range: [0, 10], labels: [Diminuto, Pequeño, Mediano, Grande, Muy Grande, Enorme]}
    CFIN:
      labels:
        Bajo: trap(0, 0, 30, 70)
        Medio: trap(30, 70, 80, 120)
        Alto: trap(80, 120, 250, 350)
        Muy Alto: trap(250, 350, 1000, 1000)
split:
  test: {generator: {name: ediav, cases: 1000, seed: 1}}
seeds: [0, 1, 2]
trainers:
  - fuzzy-lm
  # The paper's network: the inputs and a bias feed one sigmoid neuron.
  - {use: bcrisp, hidden: [], output: sigmoid}
  - {use: agcrisp, hidden: [], output: sigmoid}
  - {use: bafuzzy, hidden: [], output: sigmoid}
  - {use: befuzzy, hidden: [], output: sigmoid}
  - {use: vertex, hidden: [], output: sigmoid}
  - fuzzy-linear
