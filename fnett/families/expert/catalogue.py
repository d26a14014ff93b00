"""What this family offers."""

from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(trainers=(), models=())
