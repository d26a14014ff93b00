"""From a spec's text to its checked trainers and data settings, with every fault reported at once."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from fnett.data.generators.contract import Generator
from fnett.data.spec import DataSpec
from fnett.errors import InputError, suggest
from fnett.experiment import registry
from fnett.experiment.document import Document, Place
from fnett.experiment.overrides import override, trainer_entries, with_value
from fnett.experiment.plugins import Plugin
from fnett.experiment.spec import MOST_RUNS, Spec, SplitSpec, Sweep, TrainerEntry
from fnett.interfaces.trainer import Trainer
from fnett.writing import setting_text

_SECTIONS = ("data", "split")


@dataclass(frozen=True, eq=False)
class Setup:
    """One choice of data and split. A sweep over their keys makes several."""

    data: DataSpec
    split: SplitSpec
    test: DataSpec | None
    swept: Mapping[str, Any]


@dataclass(frozen=True)
class Candidate:
    """One trainer with fixed options, on one setup."""

    label: str
    trainer: Trainer[Any]
    setup: Setup
    place: Place
    swept: Mapping[str, Any] = field(default_factory=dict)
    sweep: str | None = None
    """The label of the entry whose sweep this is one member of."""


@dataclass(frozen=True)
class Design:
    document: Document
    name: str
    task: str
    seeds: tuple[int, ...]
    candidates: Sequence[Candidate]
    rank_by: str | None
    plugins: tuple[Plugin, ...]


def load_design(
    spec: Path | Mapping[str, Any], settings: Mapping[str, str] | None = None, plugins: Sequence[Plugin] = ()
) -> Design:
    """Read and check a spec, after applying `--set`. No data is read."""
    if plugins:
        registry.outside_trainers(plugins)  # a fault in one is not the spec's
    document = Document.read(spec) if isinstance(spec, Path) else Document.of(spec)
    if not isinstance(document.content, dict):
        raise InputError(f"{document.source} is not a spec: it should have keys such as task and data")
    for key, text in (settings or {}).items():
        override(document, key, text, plugins)
    content = {key: value for key, value in document.content.items() if value is not None}
    head = document.validate(Spec, content, ())
    task = content.get("task")
    candidates = []
    if task in registry.TASKS:
        sweep = head.sweep if head else {}
        candidates = _Expansion(document, content, task, plugins).candidates(
            sweep, len(head.seeds) if head else 1
        )
    elif isinstance(task, str):
        document.complain(("task",), f"unknown task {task!r}; {suggest(task, registry.TASKS)}")
    document.raise_problems()
    assert head is not None
    name = head.name or (spec.stem if isinstance(spec, Path) else "experiment")
    return Design(document, name, head.task, head.seeds, candidates, head.rank_by, tuple(plugins))


def check_run_count(count: int, source: str) -> None:
    if count > MOST_RUNS:
        shown = f"{count:,}" if count < 10**15 else "over 10^15"
        raise InputError(f"{source} asks for {shown} runs, and the limit is {MOST_RUNS:,}: shorten the sweep")


@dataclass
class _Expansion:
    document: Document
    content: Mapping[str, Any]
    task: str
    plugins: Sequence[Plugin]
    setups: dict[str, Setup | None] = field(default_factory=dict)

    def candidates(self, shared_sweep: Sweep, seeds: int) -> list[Candidate]:
        entries = []
        for index, raw in enumerate(trainer_entries(self.content)):
            place = ("trainers", index)
            own = (
                {k: v for k, v in raw.items() if k in TrainerEntry.model_fields}
                if isinstance(raw, dict)
                else raw
            )
            if entry := self.document.validate(TrainerEntry, own, place):
                entries.append((entry, {key: raw[key] for key in raw if key not in own}, place))
        count = sum(math.prod(map(len, (shared_sweep | entry.sweep).values())) for entry, _, _ in entries)
        check_run_count(count * seeds, self.document.source)
        if not entries:
            self._setup({}, {})
        # Entries that share a trainer and have no label are told apart by their options.
        uses = Counter(entry.label or entry.use for entry, _, _ in entries)
        candidates = [
            candidate
            for entry, options, place in entries
            for candidate in self._members(entry, options, place, shared_sweep, uses[entry.use] > 1)
        ]
        self._check_labels(candidates)
        return candidates

    def _check_labels(self, candidates: Sequence[Candidate]) -> None:
        """A label names one trainer, and runs once on each setup."""
        seen: set[tuple[str, str]] = set()
        trainer_of: dict[str, Trainer[Any]] = {}
        for candidate in candidates:
            key = (candidate.label, setting_text(candidate.setup.swept))
            first = trainer_of.setdefault(candidate.label, candidate.trainer)
            if key in seen or first != candidate.trainer:
                self.document.complain(
                    candidate.place, f"{candidate.label!r} stands twice: give each a label"
                )
            seen.add(key)

    def _members(
        self, entry: TrainerEntry, options: dict[str, Any], place: Place, shared_sweep: Sweep, spell_out: bool
    ) -> Iterator[Candidate]:
        trainer_type = self._trainer_type(entry.use, place)
        sweep = shared_sweep | entry.sweep
        of_data = [key for key in sweep if key.split(".")[0] in _SECTIONS]
        of_trainer = [key for key in sweep if key not in of_data]
        moved: dict[Place, Place] = {
            (*(() if key in of_data else place), *key.split(".")): (
                *(place if key in entry.sweep else ()),
                "sweep",
                key,
            )
            for key in sweep
        }
        setups = [self._setup(values, moved) for values in _combinations(sweep, of_data)]
        if trainer_type is None:
            return
        rivals = math.prod(len(sweep[key]) for key in of_trainer) > 1
        members = []
        for values in _combinations(sweep, of_trainer):
            if trainer := self.document.validate(trainer_type, options | values, place, moved):
                settings = trainer.model_dump(mode="json")
                fixed = [key for key in options if key not in values] if spell_out and not entry.label else []
                base = _labelled(entry.label or entry.use, fixed, settings)
                swept = {key: settings[key] for key in of_trainer}
                members.append(
                    (_labelled(base, of_trainer, settings), trainer, swept, base if rivals else None)
                )
        for setup in filter(None, setups):
            for label, trainer, swept, name in members:
                yield Candidate(label, trainer, setup, place, swept, name)

    def _trainer_type(self, name: str, place: Place) -> type[Trainer[Any]] | None:
        with self.document.blaming((*place, "use")):
            return registry.trainer_type(self.task, name, self.plugins)
        return None

    def _setup(self, swept: Mapping[str, Any], moved: Mapping[Place, Place]) -> Setup | None:
        key = repr(swept)
        if key not in self.setups:
            content = self.content
            for dotted, value in swept.items():
                content = with_value(content, tuple(dotted.split(".")), value)
            self.setups[key] = self._checked_setup(content, list(swept), moved)
        return self.setups[key]

    def _checked_setup(
        self, content: Mapping[str, Any], swept: list[str], moved: Mapping[Place, Place]
    ) -> Setup | None:
        split = self.document.validate(SplitSpec, content.get("split", {}), ("split",), moved)
        if "data" not in content:
            return None
        data = self._data(content["data"], ("data",), moved)
        if data is None or split is None:
            return None
        test = None
        if split.test is not None:
            test = self._data(_test_keys(content["data"], split.test), ("split", "test"), moved)
        setup = Setup(data, split, test, {})
        return replace(setup, swept={dotted: _checked_value(setup, dotted) for dotted in swept})

    def _data(self, raw: Any, place: Place, moved: Mapping[Place, Place]) -> DataSpec | None:
        if not isinstance(raw, Mapping):
            return self.document.validate(DataSpec, raw, place, moved)
        raw = _normalised(raw)
        if raw.get("generator") is None:
            return self.document.validate(DataSpec, raw, place, moved)
        generator = self._generator(raw["generator"], (*place, "generator"), moved)
        layout = generator.layout() if generator else {}
        if isinstance(raw.get("variables"), Mapping):
            raw["variables"] = layout.get("variables", {}) | raw["variables"]
        data = self.document.validate(DataSpec, layout | raw | {"generator": generator}, place, moved)
        return data if generator else None

    def _generator(self, raw: Any, place: Place, moved: Mapping[Place, Place]) -> Generator | None:
        known = {generator.name: generator for generator in registry.entry(self.task).generators}
        options = dict(raw) if isinstance(raw, Mapping) else {}
        name = str(options.pop("name", ""))
        if name not in known:
            choices = suggest(name, known) if known else "there is none"
            self.document.complain(place, f"the {self.task} task has no generator named {name!r}; {choices}")
            return None
        return self.document.validate(known[name], options, place, moved)


def _combinations(sweep: Sweep, keys: list[str]) -> Iterator[dict[str, Any]]:
    for values in itertools.product(*(sweep[key] for key in keys)):
        yield dict(zip(keys, values, strict=True))


def _labelled(name: str, keys: list[str], settings: Mapping[str, Any]) -> str:
    return " ".join([name, *(f"{key}={setting_text(settings[key])}" for key in keys)])


def _normalised(data: Mapping[str, Any]) -> dict[str, Any]:
    """`data` keys with their short forms written out, so that two sets of them can be merged."""
    keys = dict(data)
    if "target" in keys and "targets" not in keys:
        keys["targets"] = keys.pop("target")
    if isinstance(keys.get("generator"), str):
        keys["generator"] = {"name": keys["generator"]}
    if isinstance(keys.get("file"), Path):
        keys["file"] = str(keys["file"])
    return keys


def _test_keys(data: Mapping[str, Any], test: Mapping[str, Any]) -> dict[str, Any]:
    """The training data's keys, changed by the test set's. Another table does not inherit `rows`."""
    data, test = _normalised(data), _normalised(test)
    if isinstance(test.get("generator"), Mapping):
        test["generator"] = (data.get("generator") or {}) | test["generator"]
    stale = {"rows", "file", "generator"} if test.keys() & {"file", "generator"} else set()
    if "sheet" in test:
        stale.add("rows")
    if "file" in test:
        stale.add("sheet")
    return {key: value for key, value in data.items() if key not in stale} | test


def _checked_value(setup: Setup, dotted: str) -> Any:
    """A swept key's value in its declared type, where the spec had text."""
    parts = dotted.split(".")
    in_test = parts[:2] == ["split", "test"]
    section: BaseModel | None = setup.test if in_test else getattr(setup, parts[0])
    value: Any = section.model_dump(mode="json") if section else None
    for part in parts[2 if in_test else 1 :]:
        value = value.get("targets" if part == "target" else part) if isinstance(value, dict) else None
    return value
