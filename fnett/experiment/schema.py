"""The options of specs, trainers and generators, as a JSON Schema and as help."""

import inspect
import re
from typing import Any

from pydantic import BaseModel

from fnett.data.spec import DataSpec
from fnett.experiment import registry
from fnett.experiment.spec import Spec, SplitSpec, TrainerEntry
from fnett.writing import setting_text

Schema = dict[str, Any]
_LIMITS = {"minimum": "from", "exclusiveMinimum": "over", "maximum": "up to", "exclusiveMaximum": "under"}
_KINDS = {"integer": "whole number", "string": "text", "boolean": "true or false", "object": "mapping"}


def summary(model: type[BaseModel]) -> str:
    return inspect.cleandoc(model.__doc__ or "").partition("\n")[0]


def option_rows(model: type[BaseModel]) -> list[tuple[str, str, str, str]]:
    """Each option's name, default, values and help."""
    schema = _schema(model)
    return [
        (
            name,
            "required" if name in schema.get("required", ()) else _default_text(field.get("default")),
            _values_text(field),
            " ".join(field.get("description", "").split()),
        )
        for name, field in schema.get("properties", {}).items()
    ]


def _default_text(default: Any) -> str:
    return "" if default is None else setting_text(default)


def _values_text(field: Schema) -> str:
    if "anyOf" in field:
        texts = (_values_text(choice) for choice in field["anyOf"] if choice.get("type") != "null")
        return " or ".join(dict.fromkeys(texts))
    if "enum" in field or "const" in field:
        return " or ".join(map(setting_text, field.get("enum") or [field["const"]]))
    if field.get("type") == "array":
        item = _values_text(field.get("items") or field.get("prefixItems", [{}])[0])
        return f"list ({item})" if item else "list"
    limits = " ".join(f"{sign} {field[key]:g}" for key, sign in _LIMITS.items() if key in field)
    return f"{_KINDS.get(field.get('type', ''), field.get('type', ''))} {limits}".strip()


def _schema(model: type[BaseModel]) -> Schema:
    """A model's schema with its references written out, so that it can stand anywhere in another."""
    schema = model.model_json_schema(by_alias=False)
    definitions = schema.pop("$defs", {})

    def written_out(value: Any) -> Any:
        if isinstance(value, list):
            return [written_out(part) for part in value]
        if not isinstance(value, dict):
            return value
        if "$ref" in value:
            value = definitions[value["$ref"].rpartition("/")[2]] | value
        if value.get("additionalProperties") == {"type": "string"}:  # a label's cell may be a bare number
            value = value | {"additionalProperties": {"type": ["string", "number", "array"]}}
        return {key: written_out(part) for key, part in value.items() if key not in ("$ref", "title")}

    whole: Schema = written_out(schema)
    return whole


def _named(models: tuple[Any, ...], key: str, shared: Schema) -> Schema:
    """A name, or a mapping in which `key` holds the name and the rest are that model's options."""
    names = {"enum": [model.name for model in models]}
    cases = []
    for model in models:
        own = _schema(model)
        own["properties"] = shared | {key: {"const": model.name}} | own.get("properties", {})
        cases.append({"if": {"properties": {key: {"const": model.name}}, "required": [key]}, "then": own})
    mapping = {"type": "object", "properties": {key: names}, "required": [key], "allOf": cases}
    return {"anyOf": [names, mapping]} if models else {"not": {}}


def _or_one(many: Schema, one: Schema) -> Schema:
    return {"description": many.get("description", ""), "anyOf": [many, one]}


def spec_schema() -> Schema:
    """What editors need to complete and check a spec."""
    data, split, spec = _schema(DataSpec), _schema(SplitSpec), _schema(Spec)
    keys = data["properties"]
    keys["generator"] = {"description": keys["generator"]["description"]}
    for key in ("inputs", "targets", "exclude", "categories"):
        keys[key] = _or_one(keys[key], {"type": "string"})
    keys["target"] = keys["targets"]
    split["properties"]["test"] = {"$ref": "#/properties/data"}
    keys = spec["properties"]
    keys["seeds"] = keys["seed"] = _or_one(keys["seeds"], keys["seeds"]["items"])
    keys["task"]["enum"] = list(registry.TASKS)
    keys |= {"data": data, "split": split, "trainers": {"description": keys["trainers"]["description"]}}
    cases = []
    for task in registry.TASKS:
        entry = registry.entry(task)
        trainer = _named(entry.trainers, "use", _schema(TrainerEntry)["properties"])
        library = {"type": "string", "pattern": f"^{re.escape(registry.SCIKIT_LEARN)}"}
        trainer["anyOf"] += [library, {"type": "object", "properties": {"use": library}, "required": ["use"]}]
        offered = {
            "trainers": _or_one(
                {"type": "array", "items": trainer}, {"anyOf": [trainer["anyOf"][0], library]}
            ),
            "data": {"properties": {"generator": _named(entry.generators, "name", {})}},
        }
        cases.append({"if": {"properties": {"task": {"const": task}}}, "then": {"properties": offered}})
    whole: Schema = _with_numbers_as_text(spec | {"allOf": cases})
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "fnett spec", **whole}


def _with_numbers_as_text(value: Any) -> Any:
    """fnett reads the column 400 as a name, while an editor's YAML takes it for a number."""
    if isinstance(value, list):
        return [_with_numbers_as_text(part) for part in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "string" and not value.keys() & {"enum", "const", "pattern"}:
        return value | {"type": ["string", "number", "boolean"]}
    return {key: _with_numbers_as_text(part) for key, part in value.items()}
