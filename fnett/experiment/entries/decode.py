from fnett.datasets.generators.fh_cdma import FhCdma
from fnett.experiment.entries.entry import Entry
from fnett.models.som.majority_logic import MajorityLogic
from fnett.models.som.map_receivers import PsomReceiver, SomReceiver
from fnett.tasks.decode import DecodeTask

ENTRY = Entry(DecodeTask, (PsomReceiver, SomReceiver, MajorityLogic), (FhCdma,))
