from fnett.datasets.generators.plants import Narendra1, Narendra2, Narma10, OneLinkArm
from fnett.experiment.entries.entry import Entry
from fnett.models.recurrent.arx import Arx
from fnett.models.recurrent.classic import NarxClassic
from fnett.models.recurrent.esn import Esn
from fnett.models.recurrent.fixed_feedback import NarxFixedFeedback
from fnett.models.recurrent.narx import Narx
from fnett.tasks.identify import IdentifyTask

ENTRY = Entry(
    IdentifyTask,
    (Narx, NarxFixedFeedback, NarxClassic, Esn, Arx),
    (OneLinkArm, Narendra1, Narendra2, Narma10),
)
