"""How to make a fresh copy of a user's estimator."""

from hashlib import sha256
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

import cloudpickle


class BuiltIn(NamedTuple):
    """A function of `is_class` and the options. It is only named, so that `check` needs no scikit-learn."""

    maker: str


RIDGE = BuiltIn("learnsim.learning.models.built_in:ridge")
TREES = BuiltIn("learnsim.learning.models.built_in:trees")


class Recipe(NamedTuple):
    name: str
    template: bytes
    """The unfitted estimator, or a `BuiltIn` and its options. Pickled, so no fit touches the user's own."""
    incremental: bool = False

    @classmethod
    def of(cls, name: str, given: Any, options: dict[str, Any]) -> Self:
        """`given` is an estimator, a class or a function that makes one, or a `BuiltIn`."""
        if isinstance(given, BuiltIn):
            return cls(name, cloudpickle.dumps((given, options)))
        if isinstance(given, type) or (callable(given) and not _is_estimator(given)):
            given, options = given(**options), {}
        if not _is_estimator(given):
            raise TypeError("it needs `fit` and `predict`, or `learn_one` and `predict_one`")
        if hasattr(given, "learn_one"):
            if strays := sorted(set(options) - set(getattr(given, "steps", options))):
                raise TypeError(
                    f"the options of a River pipeline go under a step's name, and {strays[0]!r} is none"
                )
            fresh = given.clone(options)
            fresh = fresh.clone(_river_seeds(fresh._get_params()))
        elif hasattr(given, "get_params"):
            from sklearn.base import clone

            fresh = _seeded(clone(given).set_params(**options))
        elif options:
            raise TypeError("it has no `set_params` to take the options")
        else:
            fresh = given
        return cls(
            name, cloudpickle.dumps((fresh, {})), hasattr(fresh, "learn_one") or hasattr(fresh, "partial_fit")
        )

    def make(self, is_class: bool) -> Any:
        template, options = cloudpickle.loads(self.template)
        return (
            resolve_name(template.maker)(is_class, **options) if isinstance(template, BuiltIn) else template
        )

    @property
    def digest(self) -> str:
        return sha256(self.template).hexdigest()


def _is_estimator(given: Any) -> bool:
    return all(hasattr(given, own) for own in ("fit", "predict")) or hasattr(given, "learn_one")


def _river_seeds(params: Any) -> Any:
    """River's parameters, with 0 for each open seed. Those of a part come in a pair with its class."""
    if isinstance(params, dict):
        return {
            name: 0 if name == "seed" and own is None else _river_seeds(own) for name, own in params.items()
        }
    return tuple(map(_river_seeds, params)) if type(params) is tuple else params


def _seeded(estimator: Any) -> Any:
    """A run must repeat, and the same records must give the same fit, so a seed that is open becomes 0."""
    params = estimator.get_params()
    seeds = (name for name, own in params.items() if name.split("__")[-1] == "random_state" and own is None)
    return estimator.set_params(**dict.fromkeys(seeds, 0))
