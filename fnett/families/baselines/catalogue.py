"""What this family offers."""

from fnett.families.baselines.references import Lda, Svc
from fnett.families.baselines.simple import ConstantClass, ConstantValue, Linear, LinearModel, Shares
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(trainers=(Svc, Lda, ConstantClass, Linear, ConstantValue), models=(LinearModel, Shares))
