"""How a planner was trained, as its checkpoint and its runs record it."""

from pydantic import BaseModel, ConfigDict


class Provenance(BaseModel):
    """Planners with one `label` differ only in their seed, so tables pool them."""

    model_config = ConfigDict(frozen=True)

    label: str  # the recipe's name, and a hash of its other settings and its data
    seed: int
