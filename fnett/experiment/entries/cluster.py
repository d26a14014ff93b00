from fnett.datasets.generators.blobs import Blobs
from fnett.experiment.entries.entry import Entry
from fnett.models.som.psom import Psom
from fnett.models.som.som import Som
from fnett.tasks.cluster import ClusterTask

ENTRY = Entry(ClusterTask, (Psom, Som), (Blobs,))
