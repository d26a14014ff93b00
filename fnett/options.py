"""Bases for what users set (`Options`) and for what a model file holds (`Stored`)."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema


def _add_help(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """What `use_attribute_docstrings` does, but on demand: at import it slows each command by a quarter."""
    from pydantic._internal._docs_extraction import extract_docstrings_from_cls

    for owner in reversed(model.__mro__):
        if issubclass(owner, Options):
            for name, text in extract_docstrings_from_cls(owner, use_inspect=True).items():
                schema["properties"].get(name, {})["description"] = text


class Options(BaseModel):
    """Settings declared once: each field has its default, its range and, as a docstring, its help.

    A spec's scalars arrive as text and are converted by the field's type.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        json_schema_extra=_add_help,
        validate_by_name=True,
        defer_build=True,
    )


class Stored(BaseModel):
    """A part of a model file: numeric arrays, JSON values, and tuples or dicts of those or of `Stored`.

    The field names are the file format: changing one needs a new format version and a migration.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True, defer_build=True)


@dataclass(frozen=True)
class Attachment:
    """An option that names a file. It is read with the spec, so it reaches workers and identifies the run."""

    name: str
    content: bytes

    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> "Attachment":
        if isinstance(value, cls):
            return value
        if not isinstance(value, str | Path):
            raise ValueError("should be the path of a file")
        path = (info.context or {}).get("folder", Path()) / value
        try:
            return cls(str(value), path.read_bytes())
        except OSError as error:
            raise ValueError(f"cannot read {path}: {error.strerror}") from error

    def _identify(self) -> str:
        return f"{self.name} ({hashlib.sha256(self.content).hexdigest()[:12]})"

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, _handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(
            cls._read,
            json_schema_input_schema=core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(cls._identify, when_used="json"),
        )
