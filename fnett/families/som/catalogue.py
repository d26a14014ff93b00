"""What this family offers."""

from fnett.families.som.majority_logic import MajorityLogic
from fnett.families.som.map import Map
from fnett.families.som.map_receivers import PsomReceiver, SomReceiver
from fnett.families.som.psom import Psom
from fnett.families.som.receiver import Receiver
from fnett.families.som.som import Som
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(trainers=(Psom, Som, PsomReceiver, SomReceiver, MajorityLogic), models=(Map, Receiver))
