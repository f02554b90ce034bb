"""The names of the package."""

from ranvier.bits import BitCapacity, LearntBits, bit_capacity, learn_bits
from ranvier.connections import Connections
from ranvier.errors import Error, InputError, MemoryLimitError, SimulationError, StateError
from ranvier.evolution import Evolution, EvolvedRun, Generation, evolve
from ranvier.folders import Results, run_to_folder, sweep_to_folder
from ranvier.importing import Connectome, import_connectome
from ranvier.network import MemoryEstimate, Network, workloads
from ranvier.parts import Pathway, Population, Projection
from ranvier.recogniser import Hearing, Recogniser, Score, compose, unite
from ranvier.samples import Samples
from ranvier.simulation import Simulation, Statistics
from ranvier.spikes import Spikes
from ranvier.transducer import Transducer
from ranvier.values import Normal, Series, Spread, Uniform

# DRNClassifier is left out, so that `import *` works without scikit-learn.
__all__ = [
    "BitCapacity",
    "Connections",
    "Connectome",
    "Error",
    "Evolution",
    "EvolvedRun",
    "Generation",
    "Hearing",
    "InputError",
    "LearntBits",
    "MemoryEstimate",
    "MemoryLimitError",
    "Network",
    "Normal",
    "Pathway",
    "Population",
    "Projection",
    "Recogniser",
    "Results",
    "Samples",
    "Score",
    "Series",
    "Simulation",
    "SimulationError",
    "Spikes",
    "Spread",
    "StateError",
    "Statistics",
    "Transducer",
    "Uniform",
    "bit_capacity",
    "compose",
    "evolve",
    "import_connectome",
    "learn_bits",
    "run_to_folder",
    "sweep_to_folder",
    "unite",
    "workloads",
]
