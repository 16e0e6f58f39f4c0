"""What a config says about a figure. Checking it needs neither a table nor matplotlib."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, model_validator

from mirobust.errors import MirobustError, suggest

MAX_PANELS = 12
MAX_LINES = 40
MAX_CELLS = 5_000

Value = bool | int | float | str
Axes = Mapping[str, Sequence[Any]]


def same(a: Any, b: Any) -> bool:
    """Whether two values of an axis are equal, though one may have been through a CSV file."""
    try:
        return math.isclose(float(a), float(b), rel_tol=1e-15) or str(a) == str(b)
    except ValueError:
        return str(a) == str(b) or {str(a), str(b)} in ({"True", "true"}, {"False", "false"})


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

    def shown(self, axes: Axes) -> dict[str, list[Any]]:
        """The values of each axis that `where` lets through."""
        wanted = {a: v if isinstance(v, list) else [v] for a, v in self.where.items()}
        return {
            axis: [v for v in values if any(same(v, w) for w in wanted.get(axis, [v]))]
            for axis, values in axes.items()
        }

    def line_axes(self, axes: Axes) -> list[str]:
        """The axes that tell this panel's lines apart, the one for colours first."""
        first = [self.lines] if self.lines else []
        shown = self.shown(axes)
        return first + [a for a in axes if a not in (self.x, self.lines) and len(shown[a]) > 1]

    def validate_axes(self, axes: Axes) -> None:
        named = [self.x, *filter(None, [self.lines]), *self.where, *self.minus]
        for axis in named:
            if axis not in axes:
                raise MirobustError(f"The sweep has no axis {axis!r}. {suggest(axis, axes)}")
        for axis, wanted in [*self.where.items(), *self.minus.items()]:
            for value in wanted if isinstance(wanted, list) else [wanted]:
                if not any(same(value, known) for known in axes[axis]):
                    hint = suggest(str(value), map(str, axes[axis]))
                    raise MirobustError(f"The axis {axis!r} has no value {value!r}. {hint}")
        if self.lines == self.x:
            raise MirobustError(f"x and lines are both {self.x!r}.")
        self._validate_extent(self.shown(axes))

    def _validate_extent(self, shown: Axes) -> None:
        if empty := [axis for axis, values in shown.items() if not values]:
            raise MirobustError(f"where leaves no value of {empty[0]!r}.")
        lines = math.prod(len(shown[axis]) for axis in self.line_axes(shown))
        if self.kind == "lines" and lines > MAX_LINES:
            raise MirobustError(
                f"It would have {lines:,} lines; the limit is {MAX_LINES}. Narrow it with where."
            )
        if self.kind == "heatmap" and lines * len(shown[self.x]) > MAX_CELLS:
            raise MirobustError(
                f"A heat map has at most {MAX_CELLS:,} cells. Narrow it with where."
            )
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
