"""A graph's political scores: its leaning, its positions on known scales, and its axes.

Tables, placing, figures, the explorer and the audit go through `scores_of`, and treat all alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphkit.arrays import Array, Csr
from graphkit.leaning.neighbours import mean_of_neighbours
from graphkit.leaning.uncertainty import SCALE_ERROR, scatter, standard_errors
from graphkit.views.graph import GraphView

_STAGE_OF_PREFIX = {"leaning": "leaning", "position_": "positions", "axis_": "axes"}
_WIDEST_SE = 0.5  # beyond it, a leaning's 95% interval is as wide as the whole axis


@dataclass(frozen=True)
class Score:
    """A number for each kept account of a graph. Its arrays are read when they are first used."""

    view: GraphView
    stage: str
    name: str  # of its column
    number: int = 0  # among the scores of its stage
    # These two are what its standard errors were made from, and are None if it has none.
    model_error: float | None = None
    usual_scatter: float | None = None
    circular: bool = False  # -1 meets +1
    anchors: dict[str, float] = field(default_factory=dict)  # where each stands

    @cached_property
    def values(self) -> Array:
        return self._read("values")

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The range to draw. It leaves out the extremes, of which one would squeeze all others."""
        low, high = np.nanquantile(self.values, [0.005, 0.995])
        return float(low), float(max(high, low + 1e-6))

    def columns(self) -> dict[str, Array]:
        """Return the kept accounts' values under its name, and any columns that go with them."""
        errors = {} if self.usual_scatter is None else {f"{self.name}_se": self._read("se")}
        return {self.name: self.values, **errors}

    def of_placed(self, rows: Csr, kept: dict[str, Array]) -> dict[str, Array]:
        """Return those columns for accounts whose kept neighbours are listed in `rows`.

        `kept` is what `columns` returned.
        """
        own = mean_of_neighbours(rows, kept[self.name], self.circular)
        if self.usual_scatter is None or self.model_error is None:
            return {self.name: own}
        around = scatter(rows, own, kept[self.name], self.circular)
        errors = standard_errors(own, around, self.usual_scatter, self.model_error)
        return {self.name: own, f"{self.name}_se": errors}

    def _read(self, array: str) -> Array:
        return np.ascontiguousarray(self.view.array(self.stage, array)[:, self.number])


class Leaning(Score):
    """Leaning has a fixed range, and also a confidence and a similarity to each anchor."""

    limits = -1.0, 1.0

    def columns(self) -> dict[str, Array]:
        columns = {"leaning": self.values, "leaning_confidence": self._read("confidence")}
        names = (f"leaning_similarity_{anchor}" for anchor in self.anchors)
        similarities = zip(names, self._read("similarity").T.copy(), strict=True)
        return columns | super().columns() | dict(similarities)

    def of_placed(self, rows: Csr, kept: dict[str, Array]) -> dict[str, Array]:
        own = super().of_placed(rows, kept)
        others = {n: mean_of_neighbours(rows, each) for n, each in kept.items() if n not in own}
        unsure = others["leaning_confidence"] < self.view.chain.options("leaning").min_confidence
        unsure |= own.get("leaning_se", 0) > _WIDEST_SE
        found = others | {name: np.where(unsure, np.nan, each) for name, each in own.items()}
        return {name: found[name] for name in kept}

    def _read(self, array: str) -> Array:
        return self.view.array(self.stage, "leaning" if array == "values" else array)


def stage_of_score(column: str) -> str | None:
    """Return the stage that makes a column, if it is a score's or goes with one."""
    column = column.removeprefix("follows_")  # where the retweets have the plain name
    stages = (stage for start, stage in _STAGE_OF_PREFIX.items() if column.startswith(start))
    return next(stages, None)


def scores_of(view: GraphView) -> Iterator[Score]:
    """Give the scores of the graph's current stages."""
    if "leaning" in view.chain:
        facts = view.facts("leaning")
        yield Leaning(
            view,
            "leaning",
            "leaning",
            model_error=SCALE_ERROR,
            usual_scatter=facts.get("usual_scatter"),  # the first method had no standard errors
            circular=view.leaning_is_circular,
            anchors={each["name"]: each["position"] for each in facts["anchors"]},
        )
    if "positions" in view.chain:
        for number, fit in enumerate(view.facts("positions")["scales"]):
            name = f"position_{fit['name']}"
            yield Score(view, "positions", name, number, fit["rmse"], fit["usual_scatter"])
    if "axes" in view.chain:
        for number in range(len(view.facts("axes")["shares"])):
            yield Score(view, "axes", f"axis_{number + 1}", number)
