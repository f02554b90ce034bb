#!/usr/bin/env python3
"""A creature that learns, in a closed loop with its world, which flowers hold food.

It is born with three reflexes: it goes towards the smell of food, it keeps away from thorns, and it flinches at
shadows. The last one fades with use. Colours mean nothing to it at first, but it sees farther than it smells, and
food is in the blue flowers. Halfway through its life the food moves to the yellow ones.
"""

import argparse
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ranvier

SIDE = 24  # of the world, whose edges are joined
SMELL, SIGHT = 2, 8  # how far they reach, in moves
FLOWERS, THORNS = 4, 6  # of each colour, and in all
SHADOW_CHANCE, WILT_CHANCE = 0.05, 0.02  # in each move
MOVES, BLOCK = 4000, 200  # in a life, and in one point of the plot
COLOURS = ("blue", "yellow")
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # most populations have a neuron for each of these directions
MEASURES = ("food", "stings", "flinches", *COLOURS)

Place = tuple[int, int]


def brain() -> tuple[ranvier.Network, list[ranvier.Pathway]]:
    """The network, and the pathway from each colour."""
    network = ranvier.Network()
    for name in ("smell", "thorn", *COLOURS, "appetite", "wander", "legs"):
        network.add_population(name, len(STEPS), "threshold")
    for name in ("shadow", "flinch"):
        network.add_population(name, 1, "threshold")

    ahead = np.eye(len(STEPS))
    left, behind = np.roll(ahead, 1, axis=1), np.roll(ahead, 2, axis=1)
    network.connect("smell", "appetite", ahead)
    network.connect("appetite", "legs", 3 * ahead - 1)  # it overrules the wandering
    network.connect("wander", "legs", ahead, delay=2)
    network.connect("thorn", "legs", 4 * left - 9 * ahead - 3 * behind, delay=2)  # and this overrules both

    # No pair is permitted here, so the connection that is in place can only weaken.
    reflex = {"pre": [0], "post": [0], "delay": [1], "weight": [3]}
    network.add_pathway("shadow", "flinch", horizon=1, in_degree=0, connections=reflex, weaken=0.05)

    # A connection lasts only if its colour comes before nearly all of its target's spikes.
    rule = {"initial_weight": 0.6, "strengthen": 0.1, "weaken": 1, "max_weight": 2}
    return network, [network.add_pathway(colour, "appetite", horizon=1, **rule) for colour in COLOURS]


class World:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.creature = self.anywhere()
        self.heading = 0
        self.thorns = [self.anywhere() for _ in range(THORNS)]
        self.flowers = [(self.anywhere(), colour) for colour in COLOURS * FLOWERS]
        self.food_colour = COLOURS[0]

    def anywhere(self) -> Place:
        return self.random.randrange(SIDE), self.random.randrange(SIDE)

    def towards(self, place: Place) -> tuple[int, int]:
        """How many moves it is away, and in which direction."""
        x = (place[0] - self.creature[0] + SIDE // 2) % SIDE - SIDE // 2
        y = (place[1] - self.creature[1] + SIDE // 2) % SIDE - SIDE // 2
        return abs(x) + abs(y), (0 if x > 0 else 2) if abs(x) >= abs(y) else (1 if y > 0 else 3)

    def senses(self) -> list[tuple[str, int]]:
        """The neurons that fire, by population. The creature attends to the nearest flower alone."""
        if self.random.random() < 0.2:
            self.heading = self.random.randrange(len(STEPS))
        fired = [("wander", self.heading)]
        (distance, direction), colour = min((self.towards(place), colour) for place, colour in self.flowers)
        if distance <= SIGHT:
            fired.append((colour, direction))
        if distance <= SMELL and colour == self.food_colour:
            fired.append(("smell", direction))
        fired += [("thorn", direction) for distance, direction in map(self.towards, self.thorns) if distance == 1]
        if self.random.random() < SHADOW_CHANCE:
            fired.append(("shadow", 0))
        return fired

    def move(self, direction: int) -> tuple[bool, bool]:
        """Whether it ate, and whether it was stung. A flower that it reaches, or that wilts, grows elsewhere."""
        self.creature = (self.creature[0] + STEPS[direction][0]) % SIDE, (self.creature[1] + STEPS[direction][1]) % SIDE
        ate = False
        for i, (place, colour) in enumerate(self.flowers):
            if place == self.creature or self.random.random() < WILT_CHANCE:
                ate = ate or (place == self.creature and colour == self.food_colour)
                self.flowers[i] = self.anywhere(), colour
        return ate, self.creature in self.thorns


def live(seed: int, learning: bool) -> NDArray[np.float64]:
    """One life, by block of moves and measure."""
    network, pathways = brain()
    legs, flinch = (network.populations[name].index for name in ("legs", "flinch"))
    simulation = ranvier.Simulation(network)
    simulation.learning = learning
    world = World(seed)
    record = np.zeros((MOVES // BLOCK, len(MEASURES)))

    for number, block in enumerate(record):
        world.food_colour = COLOURS[2 * number // len(record)]
        for _ in range(BLOCK):
            for population, neuron in world.senses():
                simulation.fire(population, neuron)
            simulation.step(3)  # the senses, the appetite, the legs
            spikes = simulation.take_spikes()
            fired = dict(zip(spikes.populations.tolist(), spikes.neurons.tolist(), strict=True))
            if legs in fired:
                block[:2] += world.move(fired[legs])
            block[2] += flinch in fired
        block[3:] = [simulation.connections(pathway).weights.sum() / len(STEPS) for pathway in pathways]
    return record


@dataclass
class Lives:
    """A measure by seed and block, with learning and without."""

    learning: NDArray[np.float64]
    fixed: NDArray[np.float64]


def study(seeds: int) -> dict[str, Lives]:
    learning, fixed = (np.array([live(seed, learns) for seed in range(seeds)]) for learns in (True, False))
    return {measure: Lives(learning[..., i], fixed[..., i]) for i, measure in enumerate(MEASURES)}


def plot(lives: dict[str, Lives], file: Path) -> None:
    """Medians over the seeds, with bands from the 10th to the 90th percentile."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.1), layout="constrained")
    food, weights, flinches = figure.subplots(1, 3)
    moves = BLOCK * np.arange(1, MOVES // BLOCK + 1)
    for ax, values, label, colour in (
        (food, lives["food"].learning, "with learning", "tab:green"),
        (food, lives["food"].fixed, "without", "tab:gray"),
        (weights, lives["blue"].learning, "from blue", "tab:blue"),
        (weights, lives["yellow"].learning, "from yellow", "goldenrod"),
        (flinches, lives["flinches"].learning, "with learning", "tab:green"),
        (flinches, lives["flinches"].fixed, "without", "tab:gray"),
    ):
        low, median, high = np.percentile(values, (10, 50, 90), axis=0)
        ax.plot(moves, median, color=colour, label=label)
        ax.fill_between(moves, low, high, color=colour, alpha=0.2, linewidth=0)
    titles = (f"Food in {BLOCK} moves", "Learnt weight to the appetite", f"Flinches in {BLOCK} moves")
    for ax, title in zip((food, weights, flinches), titles, strict=True):
        ax.set(title=title, xlabel="moves", xlim=(0, MOVES), ylim=(0, 1.3 * ax.get_ylim()[1]))
        ax.spines[["top", "right"]].set_visible(False)
        ax.legend(frameon=False, ncols=2, loc="upper center")
    for ax in (food, weights):
        ax.axvline(MOVES / 2, ymax=0.85, color="black", linewidth=0.8, linestyle=":")
        ax.set_xlabel("moves; at the line, food goes from blue to yellow")
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30, help="how many worlds to live in (default: 30)")
    parser.add_argument("--plot", type=Path, default=Path("creature.png"), help="default: creature.png")
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be 1 or more")

    lives = study(arguments.seeds)
    print(f"{'in a life':10}{'with learning':>16}{'without':>16}")
    for measure in MEASURES[:3]:
        totals = (values.sum(axis=1) for values in (lives[measure].learning, lives[measure].fixed))
        print(f"{measure:10}" + "".join(f"{f'{each.mean():.0f} ± {each.std():.0f}':>16}" for each in totals))
    plot(lives, arguments.plot)
    print(f"The plot is in {arguments.plot}.")


if __name__ == "__main__":
    main()
