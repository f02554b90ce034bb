"""What `ranvier run` does: all trials, with the results written as they come."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, Unpack

from ranvier import _core
from ranvier._arguments import FilePath, Hardware, existing, keywords, setting_text
from ranvier._pickling import Versioned
from ranvier._progress import Progress, ProgressChoice
from ranvier.network import Network


@dataclass(frozen=True)
class Results(Versioned):
    """A folder of results, and what its `summary.json` holds."""

    folder: Path
    summary: dict[str, Any]

    @classmethod
    def _of(cls, folder: Path) -> Self:
        return cls(folder, json.loads((folder / "summary.json").read_bytes()))


def run_to_folder(
    network: Network,
    out: FilePath | None = None,
    *,
    force: bool = False,
    checkpoint_every: float | None = None,
    resume: bool = False,
    progress: ProgressChoice = None,
    **hardware: Unpack[Hardware],
) -> Results:
    """Runs the network's trials for its duration, and writes the files of `ranvier run`.

    They go to `out`, or to a new folder under results/. Only `force` replaces earlier ones. Ctrl-C keeps what was
    recorded until then, and leaves a checkpoint there, as does every `checkpoint_every` ms. `resume` goes on from it.
    """
    if not isinstance(network, Network):
        raise TypeError(f"run_to_folder needs a Network, such as Network.load(path), not {network!r:.60}")
    options = keywords(hardware, out=out, force=force, checkpoint_every=checkpoint_every, resume=resume)
    with Progress("running", progress) as shown:
        return Results._of(_core.run_network(network._core, options, shown))


def sweep_to_folder(
    model: FilePath,
    values: Mapping[str, Iterable[float | str]],
    out: FilePath | None = None,
    *,
    force: bool = False,
    checkpoint_every: float | None = None,
    resume: bool = False,
    progress: ProgressChoice = None,
    **hardware: Unpack[Hardware],
) -> Results:
    """Runs a model file with every combination of `values`, such as `{"stimuli.0.rate": [50, 100]}`."""
    for key, each in values.items():
        if isinstance(each, str) or not isinstance(each, Iterable):
            raise TypeError(f"{key} needs a list of values, not {each!r:.60}")
    keys = [(key, [setting_text(key, value) for value in each]) for key, each in values.items()]
    options = keywords(hardware, out=out, force=force, checkpoint_every=checkpoint_every, resume=resume)
    with Progress("running", progress) as shown:
        return Results._of(_core.run_sweep(existing(model), keys, options, shown))
