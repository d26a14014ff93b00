"""Changing a spec by dotted keys, for `--set` and for sweeps."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fnett.errors import InputError, suggest
from fnett.experiment import registry
from fnett.experiment.document import Document, Place
from fnett.experiment.plugins import Plugin
from fnett.experiment.spec import Spec

_SPLIT_KINDS = ("folds", "test_fraction", "test")
_SHORT_FORMS = {"generator": "name"}


def with_value(values: Any, place: Place, value: Any) -> Any:
    """A copy of nested mappings in which `place` holds `value`."""
    if not place:
        return value
    key = str(place[0])
    values = dict(values) if isinstance(values, Mapping) else {}
    inner = values.get(key)
    if key in _SHORT_FORMS and isinstance(inner, str):
        inner = {_SHORT_FORMS[key]: inner}
    return values | {key: with_value(inner, place[1:], value)}


def trainer_entries(content: Mapping[str, Any]) -> list[Any]:
    """A spec's trainers, each as a mapping, with the task's default where it names none."""
    entries = content.get("trainers")
    if entries is None and content.get("task") in registry.TASKS:
        entries = registry.entry(content["task"]).trainers[0].name
    entries = entries if isinstance(entries, list | tuple) else [entries]
    return [{"use": entry} if isinstance(entry, str) else entry for entry in entries]


def override(document: Document, key: str, text: str, plugins: Sequence[Plugin] = ()) -> None:
    """Apply `--set KEY=TEXT`.

    `trainers.LABEL.OPTION` sets one trainer's option, and a bare `OPTION` that of every trainer that has it.
    """
    origin = f"--set {key}"
    place: Place = tuple(key.split("."))
    content = document.content
    if place[0] == "trainers" and len(place) > 2:
        _set_options(document, place[2:], text, origin, str(place[1]), plugins)
    elif place[0] in (*Spec.model_fields, "seed"):
        if place[0] == "sweep" and len(place) > 2:
            place = ("sweep", key.removeprefix("sweep."))
        value = _value(document, text, place, origin)
        if place[-1] == "file" and isinstance(value, str) and Path(value).is_file():
            value = str(Path(value).resolve())  # as the shell completed it
        if place[0] in ("seed", "seeds"):
            content = {name: part for name, part in content.items() if name not in ("seed", "seeds")}
        if place[0] == "split" and place[1:2] and place[1] in _SPLIT_KINDS:
            for other in set(_SPLIT_KINDS) - {place[1]}:
                content = with_value(content, ("split", other), None)
        document.content = with_value(content, place, value)
    else:
        _set_options(document, place, text, origin, None, plugins)


def _value(document: Document, text: str, place: Place, origin: str) -> Any:
    document.origins[place] = origin
    return None if text.strip() in ("null", "~") else document.parse(text, place, origin)


def _set_options(
    document: Document, place: Place, text: str, origin: str, which: str | None, plugins: Sequence[Plugin]
) -> None:
    task = document.content.get("task")
    if task not in registry.TASKS:
        return  # the spec's own check reports it

    def options(name: str) -> list[str]:
        try:
            return registry.trainer_type(task, name, plugins).option_names()
        except InputError:
            return []  # the spec's own check reports it

    entries = [entry if isinstance(entry, dict) else {} for entry in trainer_entries(document.content)]
    # An entry answers to its position, label and trainer, or, for a bare option, to each of its options.
    names = [
        [str(index), str(entry.get("label") or entry.get("use")), str(entry.get("use"))]
        if which
        else options(str(entry.get("use")))
        for index, entry in enumerate(entries)
    ]
    sought = which or str(place[0])
    if not any(sought in known for known in names):
        choices = [name for known in names for name in known] + ([] if which else list(Spec.model_fields))
        raise InputError(f"{origin}: unknown {'trainer' if which else 'key'}; {suggest(sought, choices)}")
    for index, known in enumerate(names):
        if sought in known:
            value = _value(document, text, ("trainers", index, *place), origin)
            entries[index] = with_value(entries[index], place, value)
            if isinstance(sweep := entries[index].get("sweep"), dict):
                entries[index]["sweep"] = {key: values for key, values in sweep.items() if key != place[0]}
    document.content = document.content | {"trainers": entries}
