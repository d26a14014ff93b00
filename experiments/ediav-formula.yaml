# EDIAV, the expert model for the environmental impact of landfills (O. Duarte, 2005): 34 inputs in words
# give the final coefficient CFIN, from 0 to 1000. It needs no rows. The names of the inputs, and the words
# for size and landscape, are this project's.
task: fuzzy
data:
  inputs: [
    P_surface_water, P_ground_water, P_soil, P_air, P_ecosystems, P_health, V_surface_water,
    V_ground_water, V_soil, V_air, V_ecosystems, V_health, I_landscape, T_surface_water, T_ground_water,
    T_soil, T_air, T_ecosystems, T_health, T_landscape, tyres, industrial_waste, liquid_waste, batteries,
    pesticides, other_waste, leachate, tyre_burning, open_burning, vermin, scavenging, permeable_ground,
    wind_dispersal, size]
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
trainers:
  - use: formula
    equations:
      # The impact on a factor is the probability of contaminating it, times its value.
      I_surface_water: P_surface_water * V_surface_water
      I_ground_water: P_ground_water * V_ground_water
      I_soil: P_soil * V_soil
      I_air: P_air * V_air
      I_ecosystems: P_ecosystems * V_ecosystems
      I_health: P_health * V_health
      # The site: the weighted impacts.
      CUB: >
        0.1 * (20 * I_surface_water + 30 * I_ground_water + 10 * I_soil + 5 * I_air
        + 15 * I_ecosystems + 15 * I_health + 5 * I_landscape)
      # The same impacts, as the treatment scales them.
      CT: >
        0.1 * (20 * I_surface_water * T_surface_water + 30 * I_ground_water * T_ground_water
        + 10 * I_soil * T_soil + 5 * I_air * T_air + 15 * I_ecosystems * T_ecosystems
        + 15 * I_health * T_health + 5 * I_landscape * T_landscape)
      # The kinds of waste, and the evident impacts.
      CS: 0.1 * (tyres + industrial_waste + liquid_waste + batteries + pesticides + other_waste)
      IE: 0.1 * (leachate + tyre_burning + open_burning + vermin + scavenging + permeable_ground + wind_dispersal)
      CFIN: 0.08 * size * (10 * CUB + 0.05 * CT * (CS + IE))
