from fnett.datasets.generators.pests import Pests
from fnett.experiment.entries.entry import Entry
from fnett.models.sugeno.references import Lda, Svc
from fnett.models.sugeno.sugeno import SugenoForClasses
from fnett.models.sugeno.sugeno_gd import DescentForClasses
from fnett.tasks.classify import ClassifyTask

ENTRY = Entry(ClassifyTask, (SugenoForClasses, DescentForClasses, Svc, Lda), (Pests,))
