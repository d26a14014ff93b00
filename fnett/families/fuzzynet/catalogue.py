"""What this family offers."""

from fnett.families.fuzzynet.agcrisp import AGCrisp, EvolvedNetwork
from fnett.families.fuzzynet.bafuzzy import BaFuzzy
from fnett.families.fuzzynet.baselines import CentreRange, MeanNumber
from fnett.families.fuzzynet.bcrisp import BCrisp
from fnett.families.fuzzynet.befuzzy import BeFuzzy
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.families.fuzzynet.linear import FuzzyLinear, LinearMap
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.vertex import Vertex
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(
    trainers=(FuzzyLM, BCrisp, AGCrisp, BaFuzzy, BeFuzzy, Vertex, FuzzyLinear, CentreRange, MeanNumber),
    models=(FuzzyNetwork, EvolvedNetwork, LinearMap),
)
