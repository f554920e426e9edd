"""How one process learns: the part of `[processes.X]` that does not concern the world."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, PositiveFloat, PrivateAttr

from learnsim.learning.recipe import Recipe
from learnsim.registry import Registry
from learnsim.settings import Settings

Activation = Literal["tanh", "sigmoid", "linear", "step", "sign"]

GRAPH_NETWORKS = ("mlp", "perceptron", "cascade")
"""The networks in edge-list form. They have every technique; the others are only ever refitted."""

NETWORKS = Registry(
    rbf="learnsim.learning.models.classic:RBF",
    som="learnsim.learning.models.classic:SOM",
    lvq="learnsim.learning.models.classic:LVQ",
    rote="learnsim.learning.models.classic:Rote",
)
"""Classes that are fitted to scaled data."""

MODELS = Registry(ridge="learnsim.learning.recipe:RIDGE", trees="learnsim.learning.recipe:TREES")
"""Estimators, or functions that make one, which are fitted to the data as the file has it."""


class Abilities(NamedTuple):
    """What a model can do besides being fitted anew."""

    step: bool = False
    """Learn a few more records in a small step."""
    filter: bool = False
    """Take Kalman updates."""
    widen: bool = False
    """Change its structure."""
    stop_early: bool = False
    """Take less time for fewer epochs."""
    refit_cheaply: bool = True
    """Be fitted anew for every mismatch. If not, `importance` and `value` correct it, and refit it seldom."""


class ModelKind(NamedTuple):
    implementation: str
    """A `Model` with the class method `new`. It is only named, so that `check` needs no Numba."""
    can: Abilities
    takes_raw: bool = False
    """It learns from the rows as the file has them, wild ones too."""


NEURAL = ModelKind("learnsim.learning.models.neural:NeuralModel", Abilities(True, True, True, True))
SCALED_ESTIMATOR = ModelKind("learnsim.learning.models.scaled_estimator:ScaledEstimator", Abilities())
_ESTIMATOR = "learnsim.learning.models.estimator:EstimatorModel"
ESTIMATOR = ModelKind(_ESTIMATOR, Abilities(refit_cheaply=False), takes_raw=True)
INCREMENTAL_ESTIMATOR = ModelKind(_ESTIMATOR, Abilities(step=True, refit_cheaply=False), takes_raw=True)


class LearningSettings(Settings):
    network: str = "mlp"
    """"mlp", "perceptron", "cascade", "rbf", "som", "lvq", "rote", or a plug-in's name."""
    model: str | None = None
    """In place of `network`: "ridge", "trees", or the name of an estimator of your own."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Settings of the `model`, or of a network that is only ever fitted anew."""
    technique_options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Settings of `gprop` and of a plug-in's techniques, by the technique's name."""
    hidden: tuple[Annotated[int, Field(ge=1, le=1_000_000)], ...] | None = None
    """Neurons in each hidden layer. Default: [8] for "mlp", else none."""
    activation: Activation = "tanh"
    """Of the hidden neurons. Gradient rules refuse "step" and "sign"."""
    output: Activation = "linear"
    """Of the output neurons. Their targets are 0 or 1 for a class, and in spreads for a number."""
    max_neurons: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    """The most hidden neurons that widening may reach. Default: four times `hidden`, at least 8; but none for
    "perceptron"."""
    tolerance: PositiveFloat = 0.25
    """An error above this is a mismatch."""
    certainty: PositiveFloat = 0.1
    """The memory error at which a `certainty` job is done."""
    warmup: Annotated[int, Field(ge=0, le=10**10)] = 32
    """Uses are scored once this many truths have arrived."""
    memory: Annotated[int, Field(ge=1, le=10**9)] = 256
    """How many of the newest records are kept."""
    remember: Literal["all", "mismatches"] = "all"
    """Keep every record, or only those that asked for learning."""
    cost: Annotated[float, Field(gt=0, le=1e12)] = 1
    """Multiplies the process's work, to stand in for a larger model."""
    retraining_takes: Annotated[float, Field(ge=0, le=1e15)] | Literal["measured"] | None = None
    """The time of one retraining, or "measured" to time one. Default: the entity's;
    failing that, "measured" for a `model`."""

    _recipe: Recipe | None = PrivateAttr(None)

    @property
    def recipe(self) -> Recipe:
        """How to make the `model`. A scenario sets it when it is loaded."""
        assert self._recipe
        return self._recipe

    def with_recipe(self, recipe: Recipe) -> Self:
        settings = self.model_copy()
        settings._recipe = recipe
        return settings

    @property
    def layers(self) -> tuple[int, ...]:
        return (8,) * (self.network == "mlp" and not self.model) if self.hidden is None else self.hidden

    @property
    def nominal_layers(self) -> tuple[int, ...]:
        """For estimates before the run. A class of `NETWORKS` counts as a layer of its `neurons`."""
        model = getattr(NETWORKS.get(self.network), "Settings", None)
        return (model(**self.options).neurons,) if model and hasattr(model, "neurons") else self.layers

    @property
    def model_kind(self) -> ModelKind:
        if self.model:
            return INCREMENTAL_ESTIMATOR if self._recipe and self._recipe.incremental else ESTIMATOR
        return NEURAL if self.network in GRAPH_NETWORKS else SCALED_ESTIMATOR

    @property
    def can(self) -> Abilities:
        return self.model_kind.can

    @property
    def smooth(self) -> bool:
        """Whether every neuron has a slope, as gradient rules need."""
        return not {"step", "sign"} & {self.output, self.activation if self.layers else self.output}

    @property
    def neuron_limit(self) -> int:
        usual = max(8, 4 * sum(self.layers)) if self.network in ("mlp", "cascade") and not self.model else 0
        return usual if self.max_neurons is None else self.max_neurons
