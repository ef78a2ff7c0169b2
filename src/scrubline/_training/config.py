"""Presets, and a user's changes to them."""

from collections.abc import Mapping
from typing import Annotated, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from scrubline._errors import ScrublineError
from scrubline._options import TrainingOptions

Count = Annotated[int, Field(ge=1, le=64)]


class TrainingConfig(BaseModel):
    """The settings that both models have."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    image_size: Annotated[int, Field(ge=8, le=1024)] = 224
    cached_grid: Annotated[int, Field(ge=1, le=32)] = 8
    width: Annotated[int, Field(ge=1, le=2048)]
    heads: Count
    dropout: Annotated[float, Field(ge=0, lt=1)]
    max_steps: NonNegativeInt
    batch_size: Annotated[int, Field(ge=1, le=4096)]
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is no multiple of heads {self.heads}")
        return self


Config = TypeVar("Config", bound=TrainingConfig)


def configure(presets: Mapping[str, Config], options: TrainingOptions) -> Config:
    if options.preset not in presets:
        raise ScrublineError(f"there is no preset {options.preset!r}; choose from: {', '.join(presets)}")
    preset = presets[options.preset]
    values = preset.model_dump()
    if unknown := [key for key in options.settings if key not in values]:
        raise ScrublineError(f"there is no setting {unknown[0]!r}; choose from: {', '.join(values)}")
    flags = {"seed": options.seed, "max_steps": options.max_steps, "batch_size": options.batch_size}
    values |= {key: value for key, value in flags.items() if value is not None} | dict(options.settings)
    try:
        return preset.model_validate(values)
    except ValidationError as error:
        raise ScrublineError(f"bad setting: {first_fault(error)}") from error


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    value = f" is {fault['input']!r}" if place and isinstance(fault["input"], str | int | float) else ""
    return f"{place}{value}: {fault['msg']}" if place else fault["msg"]
