"""Delayed Response Networks as a scikit-learn estimator."""

from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ranvier import _core
from ranvier._arguments import Device, FilePath, existing, keywords, numbers, refuse_other_order
from ranvier._optional import require
from ranvier._pickling import with_format, without_format
from ranvier._progress import Progress, ProgressChoice
from ranvier.errors import InputError

require("sklearn", "DRNClassifier")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data  # noqa: E402


class DRNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier in which every weight is 1, and only delays are trained. Times are in ticks.

    The defaults are those of `ranvier drn train`, and give the same model. Features are scaled by their range.

    Parameters
    ----------
    method : "gradient" or "evolve"
        How the delays are trained.
    neurons, links, members : int
        The neurons for each class, the links from each input to each neuron, and the models in the ensemble.
    width, offset, max_delay : float
        The width of a pulse, the offset of its lobes (the width if None), and the longest delay (12 widths if None).
    spread, sharpness, dropout : float or None
        The time over which a feature's values fire, the scale of the softmax, and the chance that a feature is silent
        in training.
    tune : bool
        Whether those of the last three that are None are chosen on inner folds, or follow a recipe.
    steps, rate, batch
        Of the training. The first two follow the recipe if None, and the batch is a multiple of 32.
    readout : "summed" or "integrated"
        How a neuron's energy is taken over time.
    random_state : int, RandomState or None
        An int is the command's seed, and gives the same model on every device.
    device, threads, memory_limit
        As for `Simulation`.
    verbose : bool, function or None
        Whether to show progress, or what to call with the share that is done. With None, a terminal or notebook
        shows it.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_
        As in all of scikit-learn.
    delays_ : ndarray
        By member, class, neuron, input and link. The last input is the reference.
    settings_ : dict
        The values that training chose for what was None.
    device_ : str
        Where it was trained.
    """

    _trained: dict[str, Any]

    def __init__(
        self,
        *,
        method: Literal["gradient", "evolve"] = "gradient",
        neurons: int = 4,
        links: int = 4,
        members: int = 8,
        width: float = 1.0,
        offset: float | None = None,
        max_delay: float | None = None,
        spread: float | None = None,
        sharpness: float | None = None,
        dropout: float | None = None,
        tune: bool = True,
        steps: int | None = None,
        rate: float | None = None,
        batch: int = 32,
        readout: Literal["summed", "integrated"] = "summed",
        random_state: int | np.random.RandomState | None = 1,
        device: Device = "auto",
        threads: int | None = None,
        memory_limit: float | None = None,
        verbose: ProgressChoice = None,
    ) -> None:
        self.method = method
        self.neurons = neurons
        self.links = links
        self.members = members
        self.width = width
        self.offset = offset
        self.max_delay = max_delay
        self.spread = spread
        self.sharpness = sharpness
        self.dropout = dropout
        self.tune = tune
        self.steps = steps
        self.rate = rate
        self.batch = batch
        self.readout = readout
        self.random_state = random_state
        self.device = device
        self.threads = threads
        self.memory_limit = memory_limit
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        checkpoint: FilePath | None = None,
        checkpoint_every: float | None = None,
        resume: bool = False,
    ) -> Self:
        """Trains on the rows of `X` and their classes `y`. After an error or Ctrl-C the classifier is unfitted.

        The file `checkpoint` is written at Ctrl-C, and every `checkpoint_every` seconds. `resume` goes on from it.
        """
        if hasattr(self, "_trained"):
            del self._trained
        values, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError("training needs two classes or more, but y has only one class")
        features = getattr(self, "feature_names_in_", unnamed_features(values.shape[1]))
        settings = self.get_params()
        seed, verbose = settings.pop("random_state"), settings.pop("verbose")
        seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        with Progress("training", verbose) as shown:
            self._trained, self.settings_, self.device_ = _core.train(
                list(features),
                values.ravel(),
                [str(name) for name in classes],
                codes.astype(np.uint32),
                keywords(
                    **settings, seed=seed, checkpoint=checkpoint, checkpoint_every=checkpoint_every, resume=resume
                ),
                shown,
            )
        self.classes_ = classes
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row. An ensemble names the likeliest, and a single model that of its loudest neuron."""
        codes = self._predict(X)[0]
        return np.asarray(self.classes_[codes])

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """The probabilities by row and class, in the order of `classes_`."""
        return self._predict(X)[1].reshape(-1, len(self.classes_))

    def energies(self, X: ArrayLike, member: int = 0) -> NDArray[np.float64]:
        """How loudly each neuron of one member answers, by row, class and neuron."""
        values = self._rows(X)
        energies = _core.energies(self._trained["members"][member], values.ravel(), self._options())
        return energies.reshape(len(values), len(self.classes_), -1)

    def responses(self, row: ArrayLike, times: ArrayLike, member: int = 0) -> NDArray[np.float64]:
        """Each neuron's response to one row at the given times, by class, neuron and time."""
        check_is_fitted(self)
        refuse_other_order({"row": row}, getattr(self, "feature_names_in_", None))
        model, at = self._trained["members"][member], numbers("times", times)
        return _core.responses(model, numbers("row", row), at).reshape(len(self.classes_), model["neurons"], len(at))

    @property
    def delays_(self) -> NDArray[np.float32]:
        """By member, class, neuron, input and link."""
        check_is_fitted(self)
        members = self._trained["members"]
        return np.stack([x["delays"].reshape(len(self.classes_), x["neurons"], -1, x["links"]) for x in members])

    def save(self, path: FilePath) -> None:
        """Writes the `model.json` that `ranvier drn predict` takes. Unnamed features are called x0, x1 and so on."""
        check_is_fitted(self)
        _core.write_classifier(self._trained, Path(path))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a `model.json` as a fitted classifier. Its classes are texts, since the file keeps no more of them.

        The file has no `readout` either, so set that again if it was "integrated".
        """
        trained = _core.read_classifier(existing(path))
        first = trained["members"][0]
        shape = {key: first[key] for key in ("neurons", "links", "width", "offset", "max_delay", "spread")}
        classifier = cls(members=len(trained["members"]), sharpness=trained["sharpness"], **shape)
        classifier._trained = trained
        classifier.classes_ = np.array(first["classes"])
        classifier.n_features_in_ = len(first["features"])
        if first["features"] != unnamed_features(classifier.n_features_in_):
            classifier.feature_names_in_ = np.array(first["features"], object)
        return classifier

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_trained")

    def __getstate__(self) -> dict[str, Any]:
        return with_format(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(without_format(state))

    def _rows(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, dtype=np.float64, order="C"))

    def _predict(self, X: ArrayLike) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
        values = self._rows(X)
        return _core.predict(self._trained, values.ravel(), self._options())

    def _options(self) -> dict[str, Any]:
        return keywords(readout=self.readout, device=self.device, threads=self.threads, memory_limit=self.memory_limit)


def unnamed_features(count: int) -> list[str]:
    return [f"x{i}" for i in range(count)]
