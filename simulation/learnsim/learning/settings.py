"""How one process learns: the part of `[processes.X]` that does not concern the world."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, PositiveFloat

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
"""Models that join through the adapter."""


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


class ModelKind(NamedTuple):
    implementation: str
    """A `Model` with the class method `new`. It is only named, so that `check` needs no Numba."""
    can: Abilities


NEURAL = ModelKind("learnsim.learning.models.neural:NeuralModel", Abilities(True, True, True, True))
SCALED_ESTIMATOR = ModelKind("learnsim.learning.models.scaled_estimator:ScaledEstimator", Abilities())


class LearningSettings(Settings):
    network: str = "mlp"
    """"mlp", "perceptron", "cascade", "rbf", "som", "lvq", "rote", or a plug-in's name."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Settings of a network that joins through the adapter."""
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

    @property
    def layers(self) -> tuple[int, ...]:
        return (8,) * (self.network == "mlp") if self.hidden is None else self.hidden

    @property
    def nominal_layers(self) -> tuple[int, ...]:
        """For estimates before the run. An adapted model counts as a layer of its settings' `neurons`."""
        model = getattr(NETWORKS.get(self.network), "Settings", None)
        return (model(**self.options).neurons,) if model and hasattr(model, "neurons") else self.layers

    @property
    def model_kind(self) -> ModelKind:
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
        usual = max(8, 4 * sum(self.layers)) if self.network in ("mlp", "cascade") else 0
        return usual if self.max_neurons is None else self.max_neurons
