"""Networks on fuzzy numbers."""

from fnett.datasets.generators.ediav import Ediav
from fnett.datasets.generators.fuzzy_functions import CrispToBell, FuzzyFunction, Polynomial
from fnett.experiment.entries.entry import Entry
from fnett.models.fuzzynet.agcrisp import AGCrisp
from fnett.models.fuzzynet.bafuzzy import BaFuzzy
from fnett.models.fuzzynet.bcrisp import BCrisp
from fnett.models.fuzzynet.befuzzy import BeFuzzy
from fnett.models.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.models.fuzzynet.linear import FuzzyLinear
from fnett.models.fuzzynet.vertex import Vertex
from fnett.tasks.fuzzy import FuzzyTask

ENTRY = Entry(
    FuzzyTask,
    trainers=(FuzzyLM, BCrisp, AGCrisp, BaFuzzy, BeFuzzy, Vertex, FuzzyLinear),
    generators=(Ediav, CrispToBell, FuzzyFunction, Polynomial),
)
