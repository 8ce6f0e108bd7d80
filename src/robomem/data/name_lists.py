"""An option that is a list of names, such as those of cameras, which may be typed with commas."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from robomem.core.options import Flag


def split_names(names: Any) -> Any:
    """Text with commas between names becomes a list of them."""
    if not isinstance(names, str):
        return names
    return [name.strip() for name in names.split(",") if name.strip()]


Names = Annotated[
    list[str], BeforeValidator(split_names), Field(min_length=1), Flag("NAMES", join=",".join)
]
