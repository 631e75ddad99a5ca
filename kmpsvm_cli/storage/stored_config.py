"""The parts of a run's config that figures and reports read from run.json."""

from typing import Any

from pydantic import BaseModel, FiniteFloat, PositiveInt


class StoredClaim(BaseModel):
    claim: str
    kind: str
    method: list[str] = []
    setting: str | None = None
    paper: FiniteFloat | None = None
    size: PositiveInt | None = None
    node: int | None = None


class StoredConfig(BaseModel):
    readings: list[str] = []
    claims: list[StoredClaim] = []
    methods: dict[str, dict[str, Any]] = {}
    node_sweeps: list[list[PositiveInt]] | None = None
