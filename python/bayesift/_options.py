"""Python's parameters as the library's options, which are text, and back."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from bayesift import _core
from bayesift._columns import to_text
from bayesift._core import OptionType, UsageError
from bayesift._onnx_encoder import OnnxEncoder

# Where the command line has two flags, `header` takes True, False or None.
OPTIONS = {
    option.name.replace("-", "_"): option
    for option in _core.options()
    if option.name != "no-header"
}


def to_texts(parameters: Mapping[str, Any]) -> dict[str, str]:
    """The options that `parameters` set. None leaves one at its default."""
    texts = {
        option.name: _option_text(name, parameters[name])
        for name, option in OPTIONS.items()
        if parameters.get(name) is not None
    }
    if texts.get("header") == "false":
        del texts["header"]
        texts["no-header"] = "true"
    return texts


def parameters_of(model: _core.Model) -> dict[str, Any]:
    """Those that would train `model` again, apart from the defaults."""
    texts, schema = _core.option_values(model), model.schema()
    parameters = {
        name: from_text(option, texts[option.name])
        for name, option in OPTIONS.items()
        if texts[option.name] != option.default
    }
    if schema.numeric or schema.category:
        parameters["text_column"] = schema.text or None
        parameters["numeric_columns"] = schema.numeric or None
        parameters["category_columns"] = schema.category or None
    if schema.vector.size:
        parameters["vector_column"] = schema.vector.name
    if schema.vector.encoder_digest:
        # A file's word is not enough to download anything.
        parameters["encoder"] = OnnxEncoder(schema.vector.encoder, download=False)
    return parameters


def from_text(option: _core.Option, text: str) -> Any:
    match option.type:
        case OptionType.flag:
            return text == "true"
        case OptionType.integer:
            return int(text)
        case OptionType.real:
            return float(text)
        case OptionType.list:
            return text.split("\n") if text else []
    return text


def describe(name: str) -> str:
    option = OPTIONS[name]
    choices = ", ".join(f'"{choice}"' for choice in option.choices)
    return f"{option.help.rstrip('.')}{': ' if choices else ''}{choices}."


def as_list(value: Any) -> list[str]:
    """A parameter that is None, one name or several."""
    if value is None:
        return []
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return [str(item) for item in value] if several else [str(value)]


def _option_text(name: str, value: Any) -> str:
    if name == "stop_words":
        named = isinstance(value, str | os.PathLike)
        value = _core.read_stop_words(os.fspath(value)) if named else sorted(value)
    if name == "priors" and isinstance(value, Mapping):
        return ",".join(f"{to_text(label)}={float(share)}" for label, share in value.items())
    if OPTIONS[name].type == OptionType.list:
        return "\n".join(as_list(value))
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise UsageError(f"{name} cannot be {value!r}. {describe(name)}")
    return str(int(value) if isinstance(value, Integral) else value)
