"""Every task with its trainers and generators. A task's family is imported only when it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fnett.datasets.generators.contract import Generator
from fnett.models.contract import Trainer
from fnett.tasks.contract import Task


@dataclass(frozen=True)
class Entry:
    task: type[Task[Any, Any]]
    trainers: tuple[type[Trainer[Any]], ...]
    """The first is the default."""
    generators: tuple[type[Generator], ...] = ()


def _fuzzy() -> Entry:
    from fnett.datasets.generators.ediav import Ediav
    from fnett.datasets.generators.fuzzy_functions import CrispToBell, FuzzyFunction, Polynomial
    from fnett.models.fuzzynet.agcrisp import AGCrisp
    from fnett.models.fuzzynet.bafuzzy import BaFuzzy
    from fnett.models.fuzzynet.bcrisp import BCrisp
    from fnett.models.fuzzynet.befuzzy import BeFuzzy
    from fnett.models.fuzzynet.fuzzy_lm import FuzzyLM
    from fnett.models.fuzzynet.linear import FuzzyLinear
    from fnett.models.fuzzynet.vertex import Vertex
    from fnett.tasks.fuzzy import FuzzyTask

    return Entry(
        FuzzyTask,
        (FuzzyLM, BCrisp, AGCrisp, BaFuzzy, BeFuzzy, Vertex, FuzzyLinear),
        (Ediav, CrispToBell, FuzzyFunction, Polynomial),
    )


def _classify() -> Entry:
    from fnett.datasets.generators.pests import Pests
    from fnett.models.sugeno.references import Lda, Svc
    from fnett.models.sugeno.sugeno import SugenoForClasses
    from fnett.models.sugeno.sugeno_gd import DescentForClasses
    from fnett.tasks.classify import ClassifyTask

    return Entry(ClassifyTask, (SugenoForClasses, DescentForClasses, Svc, Lda), (Pests,))


def _regress() -> Entry:
    from fnett.models.sugeno.sugeno import SugenoForValues
    from fnett.models.sugeno.sugeno_gd import DescentForValues
    from fnett.tasks.regress import RegressTask

    return Entry(RegressTask, (SugenoForValues, DescentForValues))


def _cluster() -> Entry:
    from fnett.datasets.generators.blobs import Blobs
    from fnett.models.som.psom import Psom
    from fnett.models.som.som import Som
    from fnett.tasks.cluster import ClusterTask

    return Entry(ClusterTask, (Psom, Som), (Blobs,))


def _decode() -> Entry:
    from fnett.datasets.generators.fh_cdma import FhCdma
    from fnett.models.som.majority_logic import MajorityLogic
    from fnett.models.som.map_receivers import PsomReceiver, SomReceiver
    from fnett.tasks.decode import DecodeTask

    return Entry(DecodeTask, (PsomReceiver, SomReceiver, MajorityLogic), (FhCdma,))


def _identify() -> Entry:
    from fnett.datasets.generators.plants import Narendra1, Narendra2, Narma10, OneLinkArm
    from fnett.models.recurrent.arx import Arx
    from fnett.models.recurrent.classic import NarxClassic
    from fnett.models.recurrent.esn import Esn
    from fnett.models.recurrent.fixed_feedback import NarxFixedFeedback
    from fnett.models.recurrent.narx import Narx
    from fnett.tasks.identify import IdentifyTask

    return Entry(
        IdentifyTask,
        (Narx, NarxFixedFeedback, NarxClassic, Esn, Arx),
        (OneLinkArm, Narendra1, Narendra2, Narma10),
    )


_ENTRIES: dict[str, Callable[[], Entry]] = {
    "fuzzy": _fuzzy,
    "classify": _classify,
    "regress": _regress,
    "cluster": _cluster,
    "decode": _decode,
    "identify": _identify,
}
TASKS = tuple(_ENTRIES)


def entry(task: str) -> Entry:
    return _ENTRIES[task]()
