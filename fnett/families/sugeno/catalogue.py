"""What this family offers."""

from fnett.families.sugeno.model import RuleClassifier, RuleRegressor
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.families.sugeno.sugeno_gd import DescentForClasses, DescentForValues
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(
    trainers=(SugenoForClasses, DescentForClasses, SugenoForValues, DescentForValues),
    models=(RuleClassifier, RuleRegressor),
)
