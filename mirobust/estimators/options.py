"""Types of the methods' options. Configs and direct calls are checked against the same bounds."""

import inspect
import math
from collections.abc import Callable
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Any, get_args, get_origin

from annotated_types import Ge, Le

from mirobust.errors import MirobustError, suggest

Count = Annotated[int, Ge(1)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]


def check_number(name: str, value: Any, kind: type, least: float, most: float = math.inf) -> None:
    general = Integral if kind is int else Real
    fits = type(value) is kind or (isinstance(value, general) and not isinstance(value, bool))
    if not (fits and least <= value <= most):
        noun = "a whole number" if kind is int else "a number"
        bounds = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise MirobustError(f"{name} must be {noun} {bounds}, not {value!r}.")


def check_options(method: str, function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Refuse unknown options and numbers out of bounds. Importing pydantic would take longer."""
    known = _parameters(function)
    for name, value in options.items():
        if name not in known:
            advice = suggest(name, known) if known else "It takes none."
            raise MirobustError(f"Method {method!r} has no option {name!r}. {advice}")
        is_unset = value is None and known[name].default is None
        if (bounds := _bounds(function, name)) and not is_unset:
            check_number(name, value, *bounds)
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in options:
            raise MirobustError(f"Method {method!r} needs the option {name!r}.")


@cache
def _bounds(function: Callable[..., Any], name: str) -> tuple[Any, ...]:
    annotation = _parameters(function)[name].annotation
    for choice in (annotation, *get_args(annotation)):
        if get_origin(choice) is Annotated and choice in (Count, NonNegative, Share):
            kind, lower, *upper = get_args(choice)
            return kind, lower.ge, *(bound.le for bound in upper)
    return ()


@cache
def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters
    return {name: p for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY}
