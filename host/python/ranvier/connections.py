"""The connections of a pathway, or the synapses of a plastic projection."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ranvier._optional import require
from ranvier._plots import axes_for
from ranvier._records import Coded, Records
from ranvier.parts import Population

if TYPE_CHECKING:
    import scipy.sparse
    from matplotlib.axes import Axes


class Connections(Records):
    """Connections as they were when they were read. Changing the arrays does not change the simulation."""

    pre_populations: NDArray[np.uint32]
    pre: NDArray[np.uint32]
    """The index of each source in its population."""
    post_populations: NDArray[np.uint32]
    post: NDArray[np.uint32]
    delays: NDArray[np.float64]
    weights: NDArray[np.floating[Any]]

    def __init__(
        self,
        columns: tuple[Any, ...],
        layout: Sequence[Population],
        sources: Sequence[Population],
        targets: Sequence[Population],
    ) -> None:
        self.pre_populations, self.pre, self.post_populations, self.post, self.delays, self.weights = columns
        self._layout = layout
        self._sources = sources
        self._targets = targets

    def __len__(self) -> int:
        return len(self.pre)

    def __repr__(self) -> str:
        sources, targets = (", ".join(each.name for each in group) for group in (self._sources, self._targets))
        return f"<{len(self)} connections from {sources} to {targets}>"

    def to_scipy(self) -> "scipy.sparse.csr_array":
        """The weights by source and target. Those of one pair are added, whatever their delays."""
        pre = self._joined(self._sources, self.pre_populations, self.pre)
        post = self._joined(self._targets, self.post_populations, self.post)
        shape = (sum(map(len, self._sources)), sum(map(len, self._targets)))
        return require("scipy.sparse", "to_scipy").csr_array((self.weights, (pre, post)), shape=shape)

    def plot(self, ax: "Axes | None" = None, *, bins: int = 50) -> "Axes":
        """Draws a histogram of the weights."""
        ax = axes_for(ax, "weight", "connections")
        ax.hist(self.weights, bins)
        return ax

    def _joined(self, group: Sequence[Population], populations: NDArray[Any], neurons: NDArray[Any]) -> NDArray[Any]:
        firsts = np.zeros(len(self._layout), np.int64)
        firsts[[each.index for each in group]] = np.cumsum([0, *map(len, group[:-1])])
        return np.asarray(firsts[populations] + neurons)

    def _columns(self) -> dict[str, NDArray[Any] | Coded]:
        return {
            "from": self._named(self.pre_populations),
            "pre": self._labels(self._sources, self.pre_populations, self.pre),
            "to": self._named(self.post_populations),
            "post": self._labels(self._targets, self.post_populations, self.post),
            "delay": self.delays,
            "weight": self.weights,
        }
