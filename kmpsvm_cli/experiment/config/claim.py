"""The schema of a claim: something that a paper says, in a form that a run can judge."""

from typing import Any, Literal

from pydantic import Field, model_validator

from ...evaluation.claims import KINDS, VERDICTS
from ...methods.fields import Count, Names, Number, Section, Values

_KIND_OF_KEY = {"node": "peak", "pair": "peak", "crossover": "leads", "printed": "optimum"}


class Claim(Section):
    """One entry under `claims`. docs/claims.md says which keys each kind takes."""

    claim: str
    kind: Literal[*KINDS]  # type: ignore[valid-type]
    method: Names = ()
    against: Names = ()
    figure: Count | None = None  # of the paper; by default the first of the experiment's
    paper: Number | None = None
    paper_realizations: Count | None = None  # that the paper's figure is a mean of; by default split.realizations
    size: Count | None = None
    sizes: Values[Count] | None = None
    every_size: bool = False
    crossover: Count | None = None  # the size, at one end of `sizes`, after which the paper has the lead change hands
    pair: tuple[Count, Count] | None = None  # the sizes of a chain's two nodes
    node: Literal[1, 2] | None = None  # the one node of such a chain whose size `paper` gives
    parameter: str | None = None
    printed: dict[str, Number] | None = None  # values as the paper prints them, where `fixed` has others
    setting: Literal["fixed", "tuned"] | None = None
    tolerance: Number | None = None
    circular: bool = False  # We chose a setting so as to match it, so agreement is no evidence.
    tried: tuple[dict[str, Any], ...] = Field((), max_length=20)  # other values of the method's keys, or of `size`
    headline: str = ""  # Claims with the same headline share a row of the report's first table.
    remark: str = ""
    expect: Literal[*VERDICTS] | None = None  # type: ignore[valid-type]  # the verdict that the remark was written for

    @model_validator(mode="after")
    def _keys_suit_the_kind(self) -> "Claim":
        needs = KINDS[self.kind].needs
        for key in needs:
            if getattr(self, key) in (None, ()):
                raise ValueError(f"a claim of kind {self.kind} needs `{key}`")
        if len(self.method) > 1 and "against" not in needs:
            raise ValueError(f"a claim of kind {self.kind} is about one method")
        if (self.tolerance or 0) < 0 and self.kind != "leads":
            raise ValueError("only a claim of kind leads may have a negative `tolerance`")
        for key, kind in _KIND_OF_KEY.items():
            if getattr(self, key) and self.kind != kind:
                raise ValueError(f"`{key}` applies to a claim of kind {kind}")
        return self

    @model_validator(mode="after")
    def _peak_has_one_place(self) -> "Claim":
        if self.kind == "peak" and (self.paper is None) == (self.pair is None):
            raise ValueError("a claim of kind peak needs `paper`, or else `pair` for the two nodes of a chain")
        if self.pair and self.node:
            raise ValueError("`pair` gives the sizes of both nodes, so leave out `node`")
        return self

    @model_validator(mode="after")
    def _crossover_ends_the_range(self) -> "Claim":
        if self.crossover and (not self.sizes or self.sizes[0] <= self.crossover < self.sizes[-1]):
            raise ValueError("`crossover` must be the last of `sizes`, or lie before the first")
        return self

    @model_validator(mode="after")
    def _tried_sizes_are_counts(self) -> "Claim":
        for changes in self.tried:
            size = changes.get("size", 1)
            if isinstance(size, bool) or not isinstance(size, int) or size < 1:
                raise ValueError("a `size` under `tried` must be a whole number from 1 up")
        return self
