"""What this family offers."""

from fnett.families.recurrent.arx import Arx
from fnett.families.recurrent.classic import NarxClassic
from fnett.families.recurrent.esn import Esn
from fnett.families.recurrent.fixed_feedback import NarxFixedFeedback
from fnett.families.recurrent.narx import Narx
from fnett.families.recurrent.narx_model import NarxModel
from fnett.families.recurrent.reservoir import Reservoir
from fnett.families.recurrent.state_space.model import StateSpaceModel
from fnett.families.recurrent.state_space.trainer import StateSpace
from fnett.interfaces.trainer import Catalogue

CATALOGUE = Catalogue(
    trainers=(StateSpace, Narx, NarxFixedFeedback, NarxClassic, Esn, Arx),
    models=(StateSpaceModel, NarxModel, Reservoir),
)
