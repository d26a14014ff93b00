"""A YAML file as plain values that remember their lines, and the problems found in it.

Scalars stay text, so that the field they land in decides their type: `010` is ten, and `NO` is a name.
"""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from fnett.data.reading.text import read_bytes, to_utf8
from fnett.errors import InputError, OptionError, suggest
from fnett.writing import setting_text

MOST_BYTES = 256 * 1024
MOST_VALUES = 200_000
MOST_DEPTH = 20
_MOST_PROBLEMS = 30
_BACKSLASH = "in double quotes a backslash starts an escape. Write a path with /, or in 'single quotes'"
_PATH_KEYS = (("file",), ("start",))
_YAML_ADVICE = {"\t": "indent with spaces, not tabs", "\\": _BACKSLASH}

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""
ModelT = TypeVar("ModelT", bound=BaseModel)


@dataclass
class Document:
    source: str
    content: Any = None
    path: Path | None = None
    origins: dict[Place, str] = field(default_factory=dict)
    problems: dict[str, None] = field(default_factory=dict)
    _values: int = 0

    @classmethod
    def read(cls, path: Path) -> "Document":
        content = read_bytes(path, MOST_BYTES)
        document = cls(str(path), path=path)
        document.content = document.parse(to_utf8(content, str(path)).decode())
        return document

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> "Document":
        return cls("the spec", copy.deepcopy(dict(content)))

    @property
    def folder(self) -> Path:
        """Where the paths in it start from."""
        return self.path.parent if self.path else Path()

    def parse(self, text: str, place: Place = (), origin: str | None = None) -> Any:
        """The values in YAML text that belongs at `place`. `origin` names text that is not from the file."""
        try:
            node = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "flow" in str(error.context) else error.problem_mark
            where = origin or f"{self.source}, line {mark.line + 1 if mark else 1}"
            cause = _YAML_ADVICE.get(_character_at(text, error), error.problem)
            raise InputError(f"{where}: this is not valid YAML: {cause}") from error
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{origin or self.source}: this is not valid YAML: {cause}") from error
        except RecursionError:
            raise InputError(f"{origin or self.source}: nesting is limited to {MOST_DEPTH} levels") from None
        return None if node is None else self._convert(node, place, origin)

    def _convert(self, node: yaml.Node, place: Place, origin: str | None) -> Any:
        where = origin or f"{self.source}, line {node.start_mark.line + 1}"
        self._values += 1
        if len(place) > MOST_DEPTH:
            raise InputError(f"{where}: nesting is limited to {MOST_DEPTH} levels, aliases included")
        if self._values > MOST_VALUES:
            raise InputError(
                f"{where}: a spec is limited to {MOST_VALUES:,} values once aliases are expanded"
            )
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            raise InputError(f"{where}: tags such as {node.tag} are not supported; put text in quotes")
        self.origins[place] = where
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*place, index), origin) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            if node.style == '"' and place[-1:] in _PATH_KEYS and not node.value.isprintable():
                raise InputError(f"{where}: {_BACKSLASH}")  # as in "data\new.csv"
            return node.value
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            key_origin = origin or f"{self.source}, line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{key_origin}: a key should be a name")
            if key.tag.endswith(":merge"):
                for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(part, yaml.MappingNode):
                        raise InputError(f"{key_origin}: << takes a mapping")
                    merged = self._convert(part, (*place, "<<"), origin) | merged
                continue
            if key.value in own:
                self.problems[f"{key_origin}: {key.value!r} is given twice"] = None
            inside = (*place, key.value)
            own[key.value] = None if value.tag.endswith(":null") else self._convert(value, inside, origin)
            self.origins[inside] = key_origin
        return merged | own

    def complain(self, place: Place, cause: str) -> None:
        known = next((place[:end] for end in range(len(place), -1, -1) if place[:end] in self.origins), None)
        where = self.source if known is None else self.origins[known]
        path = ".".join(str(part)[:60] for part in place if isinstance(part, str))
        self.problems[f"{where}: {path}: {cause}" if path else f"{where}: {cause}"] = None
        if len(self.problems) >= _MOST_PROBLEMS:
            self.raise_problems()

    @contextmanager
    def blaming(self, place: Place) -> Iterator[None]:
        """Collect an `InputError` as a problem at `place`."""
        try:
            yield
        except InputError as error:
            self.complain(place + (error.place if isinstance(error, OptionError) else ()), str(error))

    def raise_problems(self) -> None:
        if self.problems:
            raise InputError("\n".join(self.problems))

    def as_model(self, model: type[ModelT]) -> ModelT:
        """The whole content as one model, or an error with every fault."""
        options = self.validate(model, self.content, ())
        self.raise_problems()
        assert options is not None
        return options

    def validate(
        self, model: type[ModelT], values: Any, place: Place, moved: Mapping[Place, Place] | None = None
    ) -> ModelT | None:
        """The values as a model, or None once every fault is noted. `moved` places swept values."""
        try:
            return model.model_validate(values, context={"folder": self.folder})
        except ValidationError as failure:
            causes: dict[Place, dict[str, None]] = {}
            given: dict[Place, Any] = {}
            for error in failure.errors():
                inside = _without_type_names(error, values)
                causes.setdefault(inside, {})[_cause(model, error)] = None
                # A validator's own message may be about a whole section, or quote the value already.
                own = error["type"] == "value_error"
                unquoted = isinstance(error["input"], str) and error["input"] not in error["msg"]
                if (
                    unquoted
                    if own
                    else error["type"] not in ("extra_forbidden", "missing", "too_short", "too_long")
                ):
                    given[inside] = error["input"]
        for inside, alternatives in causes.items():
            # Of a union's members, the one that got furthest is the one that was meant.
            if not any(other[: len(inside)] == inside != other for other in causes):
                cause = ", or ".join(alternatives).replace(", or should be ", ", or ")
                cause += f", not {setting_text(given[inside])[:60]!r}" if inside in given else ""
                full = (*place, *inside)
                self.complain(
                    next((to for at, to in (moved or {}).items() if full[: len(at)] == at), full), cause
                )
        return None


def _character_at(text: str, error: yaml.MarkedYAMLError) -> str:
    """The tab at which YAML stopped, or the backslash whose escape it could not read."""
    place = error.problem_mark.index if error.problem_mark else 0
    return "\\" if "\\" in text[max(place - 2, 0) : place] else text[place : place + 1]


def checked(model: type[ModelT], values: Mapping[str, Any], source: str = "the arguments") -> ModelT:
    """Options that come from Python and not from a spec, with the same messages."""
    return Document(source, values).as_model(model)


def _without_type_names(error: ErrorDetails, values: Any) -> Place:
    """pydantic's location, less the names of union members that it puts among the keys."""
    place: list[str | int] = []
    for part in error["loc"]:
        in_list = isinstance(values, list | tuple) and isinstance(part, int) and part < len(values)
        if in_list or (isinstance(values, Mapping) and part in values):
            values = values[part]
            place.append(part)
    return (*place, error["loc"][-1]) if error["type"] == "missing" else tuple(place)


def _cause(model: type[BaseModel], error: ErrorDetails) -> str:
    kind = error["type"]
    if kind == "extra_forbidden":
        known = _model_at(model, error["loc"][:-1]).model_fields
        return f"unknown key; {suggest(str(error['loc'][-1]), known) if known else 'it has no options'}"
    if kind == "missing":
        return "is required" if isinstance(error["loc"][-1], str) else "the list is too short"
    if kind in ("tuple_type", "list_type"):
        return "should be a list such as [1, 2]"
    if kind in ("model_type", "dict_type"):
        return "should be keys and values, as in {key: value}"
    message = (
        error["msg"].removeprefix("Value error, ").removeprefix("Input ").replace("Tuple should", "should")
    )
    return message.split(", unable to")[0].replace(" after validation", "").replace("a valid string", "text")


def _model_at(model: type[BaseModel], location: Place) -> type[BaseModel]:
    for part in location:
        pending = [model.model_fields[part].annotation] if part in model.model_fields else []
        while pending:
            annotation = pending.pop()
            if isinstance(annotation, type) and issubclass(annotation, BaseModel):
                model = annotation
            pending.extend(get_args(annotation))
    return model
