"""The recipe's Delayed Response Network in PyTorch, many models at once, on ranvier's frequencies."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

MAX_DELAY, LINKS, NEURONS, SHARPNESS, BATCH, RATE = 12.0, 4, 4, 4.0, 32, 0.1


@dataclass(frozen=True)
class Spectrum:
    frequencies: Tensor
    weights: Tensor
    spread: float


def spectrum_for(features: int, device: str) -> Spectrum:
    spread = min(6.0, 12 / math.sqrt(features))
    shortest = MAX_DELAY + spread + 6.5
    count = math.ceil(2.4 * shortest / math.tau)
    period = math.sqrt(shortest * count * math.tau / 2.4)
    frequencies = math.tau * (torch.arange(count, device=device) + 0.5) / period
    weights = torch.exp(-(frequencies**2)) * torch.sin(frequencies) ** 2
    return Spectrum(frequencies, SHARPNESS * weights / weights.sum() / (LINKS * (features + 1)), spread)


def input_phasors(spectrum: Spectrum, places: Tensor) -> Tensor:
    """By frequency, row, real or imaginary part of the response, and twice the inputs."""
    onsets = spectrum.spread * torch.nn.functional.pad(places, (0, 1), value=0.5)
    angles = spectrum.frequencies[:, None, None] * onsets
    cos, sin = angles.cos(), angles.sin()
    return torch.stack([torch.cat([cos, -sin], -1), torch.cat([sin, cos], -1)], 2)


def logits(spectrum: Spectrum, delays: Tensor, phasors: Tensor) -> Tensor:
    """By row and neuron. The delays are by link, input and neuron, and the models' neurons lie side by side."""
    angles = spectrum.frequencies[:, None, None, None] * delays
    bundles = torch.cat([angles.cos().sum(1), angles.sin().sum(1)], 1)
    responses = torch.bmm(phasors.flatten(1, 2), bundles).unflatten(1, (-1, 2))
    return (spectrum.weights[:, None, None, None] * responses.square()).sum((0, 2))


def fit(places: Tensor, labels: Tensor, steps: int, models: int, compiled: bool) -> tuple[float, Tensor]:
    """Returns the seconds, without compiling, and the delays. All models share their batches, which saves work."""
    device, classes = places.device.type, int(labels.max()) + 1
    spectrum = spectrum_for(places.shape[1], device)

    def loss(delays: Tensor, phasors: Tensor, rows: Tensor) -> Tensor:
        scores = logits(spectrum, delays, phasors[:, rows]).unflatten(1, (models, classes, NEURONS))
        of_class = scores[torch.arange(BATCH, device=device), :, labels[rows]]
        return (scores.logsumexp((2, 3)) - of_class.logsumexp(2)).sum() / BATCH

    def advance(state: Tensor, phasors: Tensor, rows: Tensor, schedule: Tensor) -> None:
        delays, mean, square = state
        gradient = torch.func.grad(loss)(delays, phasors, rows)
        mean.lerp_(gradient, 0.1)
        square.lerp_(gradient.square(), 0.001)
        delays.sub_(schedule[0] * mean / ((square * schedule[1]).sqrt() + 1e-8)).clamp_(0, MAX_DELAY)

    def run(step: Callable[[Tensor, Tensor, Tensor, Tensor], None], count: int) -> Tensor:
        phasors = input_phasors(spectrum, places)
        state = torch.zeros(3, LINKS, places.shape[1] + 1, models * classes * NEURONS, device=device)
        state[0].uniform_(0, MAX_DELAY)
        order = torch.cat([torch.randperm(len(places), device=device) for _ in range(count * BATCH // len(places) + 1)])
        done = torch.arange(count, device=device)
        rates = RATE * (1 + torch.cos(math.pi * done / count)) / 2 / (1 - 0.9 ** (done + 1))
        schedules = torch.stack([rates, 1 / (1 - 0.999 ** (done + 1))], 1)
        for rows, schedule in zip(order.split(BATCH), schedules, strict=False):
            step(state, phasors, rows, schedule)
        return state[0].cpu()

    step = torch.compile(advance, fullgraph=True, dynamic=False) if compiled else advance
    run(step, 5)
    start = time.perf_counter()
    delays = run(step, steps)
    return time.perf_counter() - start, delays


def classes_of(delays: Tensor, places: Tensor) -> Tensor:
    """Of one model."""
    spectrum = spectrum_for(places.shape[1], "cpu")
    return logits(spectrum, delays, input_phasors(spectrum, places)).argmax(1) // NEURONS
