from fnett.experiment.entries.entry import Entry
from fnett.models.sugeno.sugeno import SugenoForValues
from fnett.models.sugeno.sugeno_gd import DescentForValues
from fnett.tasks.regress import RegressTask

ENTRY = Entry(RegressTask, (SugenoForValues, DescentForValues))
