"""What this family offers."""

from fnett.families.rules.model import RuleClassifier, RuleRegressor
from fnett.families.rules.trainers import ClassRules, ValueRules
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(trainers=(ClassRules, ValueRules), models=(RuleClassifier, RuleRegressor))
