"""What every network does with its parameters: check them, and show them to scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from learnsim.errors import InputError, nearest

Count = Annotated[int, Field(ge=1, le=10**9)]
Whole = Annotated[int, Field(ge=0)]
Positive = Annotated[float, Field(gt=0)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]

_STRICT = ConfigDict(strict=True, allow_inf_nan=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return [*map(_plain, value)] if isinstance(value, Sequence) and not isinstance(value, str) else value


@cache
def _checker(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation, config=_STRICT)


def check(name: str, value: Any, annotation: Any) -> None:
    try:
        _checker(annotation).validate_python(_plain(value))
    except ValidationError as error:
        faults = [fault for fault in error.errors() if not fault["type"].endswith(("_type", "_of", "_str"))]
        wanted = (faults or error.errors())[0]["msg"].removeprefix("Input ")
        raise InputError(f"{name}={value!r:.60}: {wanted}.") from None


@dataclass(eq=False, repr=False, kw_only=True)
class Parameters:
    """The fields of a subclass are its parameters. They are kept as given, and checked at `fit`."""

    seed: Whole | None = 0
    """None draws a new one at each `fit`."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        known = self.get_params()
        if unknown := [name for name in parameters if name not in known]:
            raise InputError(f"{type(self).__name__} has no {unknown[0]!r}. {nearest(unknown[0], known)}")
        vars(self).update(parameters)
        return self

    def _check_parameters(self) -> None:
        for field in fields(self):
            if (value := getattr(self, field.name)) is not field.default:
                check(field.name, value, field.type)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise InputError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags  # only scikit-learn calls this

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def __repr__(self) -> str:
        given = (
            (field, getattr(self, field.name))
            for field in sorted(fields(self), key=lambda f: f.kw_only is True)
        )
        changed = (
            f"{field.name}={value!r}" for field, value in given if _plain(value) != _plain(field.default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"
