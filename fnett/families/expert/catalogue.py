"""What this family offers."""

from fnett.families.expert.formula import Formula, FormulaModel
from fnett.families.expert.rule_base import RuleBase
from fnett.families.expert.rule_model import RuleBaseModel
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(trainers=(Formula, RuleBase), models=(FormulaModel, RuleBaseModel))
