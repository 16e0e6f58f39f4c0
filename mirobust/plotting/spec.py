"""What a config says about a figure. Checking it needs neither a table nor matplotlib."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, model_validator

from mirobust.errors import MirobustError, suggest

MAX_PANELS = 12
MOST_LINES = {"lines": 60, "heatmap": 200}
MOST_HEATMAP_COLUMNS = 40

Value = bool | int | float | str
Axes = Mapping[str, Sequence[Any]]


def matches(values: Iterable[Any], wanted: Value | list[Value]) -> list[Any]:
    """The values of an axis that a config names, whether it spells them as numbers or as text."""
    named = wanted if isinstance(wanted, list) else [wanted]
    return [v for v in values if any(v == name or str(v) == str(name) for name in named)]


class Panel(BaseModel):
    """One plot. Every axis of the sweep that it does not fix or put on x gets lines of its own."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    x: str
    """The sweep's axis along the bottom. Numbers give curves with bands, names give points."""
    y: Literal["estimate", "error"] = "estimate"
    """What is drawn: the estimate, or the estimate minus the truth."""
    kind: Literal["lines", "heatmap"] = "lines"
    """A heat map has a row where a line plot has a line."""
    lines: str | None = None
    """The axis that sets the colours. Any further axis sets the dashes and markers."""
    where: dict[str, Value | list[Value]] = {}
    """Draw only these values of these axes."""
    minus: dict[str, Value] = {}
    """Subtract the trial that has these values instead, repeat by repeat."""
    truth: bool = False
    """Draw the true MI in black."""
    title: str = ""
    xlabel: str | None = None
    ylabel: str | None = None
    """The unit is added to it."""
    xscale: Literal["linear", "log", "nines"] = "linear"
    """nines spreads out values near 1: 0.9, 0.99 and 0.999 are equally far apart."""
    ylim: tuple[float, float] | None = None
    """The range of the vertical axis, or of a heat map's colours."""

    def validate_axes(self, axes: Axes) -> None:
        named = [self.x, *filter(None, [self.lines]), *self.where, *self.minus]
        for axis in named:
            if axis not in axes:
                raise MirobustError(f"The sweep has no axis {axis!r}. {suggest(axis, axes)}")
        for axis, wanted in [*self.where.items(), *self.minus.items()]:
            for value in wanted if isinstance(wanted, list) else [wanted]:
                if not matches(axes[axis], value):
                    hint = suggest(str(value), map(str, axes[axis]))
                    raise MirobustError(f"The axis {axis!r} has no value {value!r}. {hint}")
        if self.lines == self.x:
            raise MirobustError(f"x and lines are both {self.x!r}.")
        self._validate_extent({**axes, **{a: matches(axes[a], v) for a, v in self.where.items()}})

    def validate_size(self, lines: int, points: int) -> None:
        most = MOST_LINES[self.kind]
        if lines > most:
            raise MirobustError(
                f"It would have {lines:,} lines; the limit is {most}. Narrow it with where."
            )
        if self.kind == "heatmap" and points > MOST_HEATMAP_COLUMNS:
            raise MirobustError(
                f"A heat map has at most {MOST_HEATMAP_COLUMNS} columns, and {self.x!r} has "
                f"{points:,} values."
            )

    def _validate_extent(self, shown: Axes) -> None:
        if empty := [axis for axis, values in shown.items() if not values]:
            raise MirobustError(f"where leaves no value of {empty[0]!r}.")
        # Designs have axes of their own, which do not multiply; their lines are counted when drawn.
        if "design" not in shown:
            lines = math.prod(len(values) for axis, values in shown.items() if axis != self.x)
            self.validate_size(lines, len(shown[self.x]))
        if self.xscale != "linear":
            low, high = (0, math.inf) if self.xscale == "log" else (-math.inf, 1)
            for value in shown[self.x]:
                if isinstance(value, str) or not low < value < high:
                    raise MirobustError(f"xscale {self.xscale} cannot show {self.x} = {value!r}.")


class Figure(BaseModel):
    """Panels side by side. In a config, a bare list of panels is a figure too."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    panels: Annotated[list[Panel], Field(min_length=1, max_length=MAX_PANELS)]
    title: str | None = None
    """Above the panels; the study's title by default."""
    caption: str = ""
    """Below the figure in a report."""

    @model_validator(mode="before")
    @classmethod
    def _from_panels(cls, given: Any) -> Any:
        return {"panels": given} if isinstance(given, list) else given

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler(core)
        full = handler.resolve_ref_schema(schema)
        if "properties" in full:
            either = [full["properties"]["panels"], dict(full)]
            full.clear()
            full["anyOf"] = either
        return schema

    def validate_axes(self, axes: Axes) -> None:
        """Refuse a panel that names an axis or a value that the sweep does not have."""
        for number, panel in enumerate(self.panels, start=1):
            try:
                panel.validate_axes(axes)
            except MirobustError as error:
                raise MirobustError(f"Panel {number}: {error}") from None
