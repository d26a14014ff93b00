"""What this family offers."""

from fnett.families.rules.model import AdditiveClassifier, AdditiveRegressor
from fnett.families.rules.trainers import ClassRules, ValueRules
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(trainers=(ClassRules, ValueRules), models=(AdditiveClassifier, AdditiveRegressor))
