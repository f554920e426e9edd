"""The classic networks that join through the adapter, with defaults for a few hundred records."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from learnsim import networks
from learnsim.settings import Settings

_Size = Annotated[int, Field(ge=1, le=1000)]


class _Classic:
    """Stands for the class of the same name, so that a scenario is checked without importing Numba."""

    def __new__(cls, settings: Settings) -> Any:
        return getattr(networks, cls.__name__)(**settings.model_dump(), scale=False)


class RBF(_Classic):
    class Settings(Settings):
        centres: _Size = 20
        """How many hidden neurons."""
        placement: Literal["kmeans", "random", "som"] = "kmeans"
        """How their centres are found."""
        width: PositiveFloat | None = None
        """In spreads. Default: the best of three that suit the gaps between the centres."""
        normalised: bool = False
        """Divide the hidden values by their sum."""
        decay: NonNegativeFloat = 0.01
        """Times the squared weights, it is added to the squared error."""

        @property
        def neurons(self) -> int:
            return self.centres


class SOM(_Classic):
    class Settings(Settings):
        shape: Annotated[tuple[_Size, ...], Field(min_length=2, max_length=2)] = (6, 6)
        """Rows and columns of the map."""
        neighbourhood: Literal["gaussian", "square"] = "gaussian"
        """Which neurons move with the winner."""
        steps: Annotated[int, Field(ge=1, le=10**8)] = 2000
        """Records shown in one fit."""

        @property
        def neurons(self) -> int:
            return self.shape[0] * self.shape[1]


class LVQ(_Classic):
    classes_only = True

    class Settings(Settings):
        prototypes: _Size | None = None
        """Default: three for each class."""
        epochs: Annotated[int, Field(ge=0, le=10**5)] = 10
        """Passes over the records, after the map has been labelled."""
        rate: Annotated[float, Field(gt=0, lt=1)] = 0.05
        """In the first pass. It falls in a line to zero."""

        @property
        def neurons(self) -> int:
            return self.prototypes or 9


class Rote(_Classic):
    class Settings(Settings):
        capacity: Annotated[int, Field(ge=1, le=10**6)] = 256
        """The most entries that it keeps."""
        tolerance: NonNegativeFloat = 0.25
        """An entry that answers a later record this well has been useful."""

        @property
        def neurons(self) -> int:
            return self.capacity
