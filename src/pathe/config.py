"""Dataclass configs from YAML files, `--set` pairs and dicts.

A value is converted by the type of its field, never by how it looks, so `1e-3` is a number wherever it comes from.
"""

import dataclasses
import difflib
import math
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import yaml

from pathe.errors import PatheError

Config = TypeVar("Config")

SECTIONS = ("model", "train")
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_DERIVED = ("auto", "null", "~")
"""The words for a value that is left open. `none` is not one: it reads as "off", and a derived value may be on."""


def suggestion(word: str, options: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest option, or else all of them."""
    options = list(options)
    nearest = difflib.get_close_matches(word, options, 1, 0.75)
    return f"did you mean {nearest[0]}?" if nearest else f"choose from: {', '.join(options) or '(there are none)'}"


def check_choice(name: str, value: str, options: Sequence[str]) -> None:
    if value not in options:
        raise PatheError(f"{name} is {value!r}; {suggestion(str(value), options)}")


def read_settings(source: str | os.PathLike[str] | Mapping[str, Any] | None) -> dict[str, Any]:
    """A YAML file or a mapping, nested or with dotted keys, as {"section.field": value}."""
    if source is None:
        return {}
    if not isinstance(source, Mapping):
        return read_settings(_read_yaml(source))
    settings = {}
    for key, value in source.items():
        if isinstance(value, Mapping):
            settings.update({f"{key}.{field}": item for field, item in value.items()})
        elif key not in SECTIONS or value not in (None, ""):
            settings[str(key)] = value
    return settings


def _read_yaml(path: str | os.PathLike[str]) -> Mapping[str, Any]:
    try:
        with open(path, "rb") as file:
            content = yaml.load(file, yaml.BaseLoader)  # builds only text, lists and dicts
    except OSError as error:
        raise PatheError(f"{path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise PatheError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if content and not isinstance(content, Mapping):
        raise PatheError(f"{path} must hold `model:` and `train:` blocks of `key: value` lines")
    return content or {}


def parse_pairs(pairs: Iterable[str]) -> dict[str, str]:
    """KEY=VALUE texts as a dict."""
    settings: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise PatheError(f"--set {pair}: expected KEY=VALUE, such as train.steps=500")
        if settings.setdefault(key, value) != value:
            raise PatheError(f"{key} is set twice, to {settings[key]} and to {value}")
    return settings


def build_sections(settings: Mapping[str, Any], **types: type) -> list[Any]:
    """One config for each keyword, from {"section.field": value}."""
    keys = [f"{section}.{field.name}" for section in types for field in dataclasses.fields(types[section])]
    values: dict[str, dict[str, Any]] = {section: {} for section in types}
    for key, value in settings.items():
        section, _, field = key.rpartition(".")
        if key not in keys:
            elsewhere = [known for known in keys if known.endswith(f".{field}")]
            hint = f"did you mean {elsewhere[0]}?" if elsewhere else suggestion(key, keys)
            raise PatheError(f"unknown setting {key}; {hint}")
        values[section][field] = value
    return [build(config_type, values[section], section) for section, config_type in types.items()]


def build(config_type: type[Config], values: Mapping[str, Any] | None, section: str) -> Config:
    """The dataclass `config_type` with `values` in place of its defaults. Messages call a field `section.field`."""
    hints = get_type_hints(config_type)
    fields = [field.name for field in dataclasses.fields(config_type)]  # type: ignore[arg-type]
    converted = {}
    for field, value in (values or {}).items():
        key = f"{section}.{field}"
        if field not in fields:
            raise PatheError(f"unknown setting {key}; {suggestion(key, (f'{section}.{name}' for name in fields))}")
        try:
            converted[field] = _convert(value, hints[field])
        except (ValueError, KeyError, TypeError, OverflowError):
            numeric = {int, float} & {hints[field], *get_args(hints[field])}
            hint = "; for none, give 0" if numeric and str(value).lower() in ("none", "off") else ""
            raise PatheError(f"{key} is {value!r}, but must be {_describe(hints[field])}{hint}") from None
    return config_type(**converted)


def _convert(value: Any, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (inner,) = (argument for argument in arguments if argument is not NoneType)
        is_open = value is None or (str(value).lower() in _DERIVED and value not in get_args(inner))
        return None if is_open else _convert(value, inner)
    if origin is Literal:
        return {str(option): option for option in arguments}[str(value)]
    if origin is tuple:
        items = value.strip("[]()").replace(",", " ").split() if isinstance(value, str) else value
        return tuple(_convert(item, arguments[0]) for item in items)
    if hint is bool:
        return _TRUTHS[str(value).lower()]
    if hint is str and isinstance(value, str):
        return value
    if hint in (int, float) and not isinstance(value, bool):
        if hint is int and (isinstance(value, numbers.Integral) or str(value).isdecimal()):
            return int(value)
        number = float(value)
        if math.isfinite(number) and hint(number) == number:
            return hint(number)
    raise ValueError(value)


def as_text(value: Any) -> str:
    """A value as `--set` takes it."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return "auto" if value is None else str(value)


def _describe(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return " or ".join(map(_describe, arguments))
    if origin is Literal:
        return f"one of {', '.join(map(str, arguments))}"
    if origin is tuple:
        return f"a list, each item {_describe(arguments[0])}"
    return {bool: "true or false", int: "a whole number", float: "a finite number", NoneType: "auto"}.get(hint, "text")


def check_range(config: Any, section: str, fields: Iterable[str], least: float, below: float = math.inf) -> None:
    """Refuse a config unless each of the fields is None or has least ≤ value < below."""
    for field in fields:
        value = getattr(config, field)
        if value is not None and not least <= value < below:
            bounds = f"at least {least}" + (f" and below {below}" if below < math.inf else "")
            raise PatheError(f"{section}.{field} is {value}, but must be {bounds}")
