"""TOML tables as typed dataclasses, with errors that name the key."""

import dataclasses
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_origin, get_type_hints

import msgspec

from hatecheck_yl.errors import HatecheckError, suggestion
from hatecheck_yl.files import MAX_TYPED_BYTES, read_text

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Shape = TypeVar("Shape", bound="DataclassInstance")

# tomllib's time and memory grow with the square of a key's parts.
MAX_KEY_PARTS = 64
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}){{{MAX_KEY_PARTS}}}", re.MULTILINE)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_TYPED_BYTES)
    if _LONG_KEY.search(text):
        raise HatecheckError(f"{path} has a key of over {MAX_KEY_PARTS} parts. Shorten it.")
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise HatecheckError(f"{path} is nested too deeply. Close its brackets.") from error
    except ValueError as error:
        raise HatecheckError(f"{path} is not valid TOML: {error}.") from error


def from_table(shape: type[Shape], table: Mapping[str, Any], where: str) -> Shape:
    """Build a dataclass from a table whose keys are its fields, written with `-` or `_`.

    A tuple field also answers to its singular name, and takes one value without brackets.
    """
    hints = get_type_hints(shape)
    fields = {field.name: hints[field.name] for field in dataclasses.fields(shape)}
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in fields and get_origin(fields.get(f"{name}s")) is tuple:
            name += "s"
        if name not in fields:
            hint = suggestion(key, (field.replace("_", "-") for field in fields))
            raise HatecheckError(f"{where}: unknown key '{key}'. {hint}")
        if name in values:
            raise HatecheckError(f"{where}: '{key}' is set twice, under two spellings. Keep one.")
        is_single = get_origin(fields[name]) is tuple and not isinstance(value, list | tuple)
        values[name] = [value] if is_single else value
    try:
        return msgspec.convert(values, shape)
    except msgspec.ValidationError as error:
        raise HatecheckError(f"{where}: {str(error).replace('`$.', '`')}.") from error
