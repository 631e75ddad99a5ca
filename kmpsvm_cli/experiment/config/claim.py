"""The schema of a claim: something that a paper says, in a form that a run can judge."""

from typing import Any, Literal, NamedTuple

from pydantic import Field, model_validator

from ...methods.fields import Count, Names, Number, Section, Values


class Kind(NamedTuple):
    topic: str  # Reports count the verdicts of each topic apart.
    needs: tuple[str, ...]  # the keys that such a claim must have


KINDS = {
    "accuracy": Kind("accuracy", ("method", "paper")),
    "size": Kind("size", ("method", "paper")),
    "peak": Kind("size", ("method", "paper")),
    "falls": Kind("ranking", ("method", "size", "sizes")),
    "leads": Kind("ranking", ("method", "against")),
    "similar": Kind("ranking", ("method", "against")),
    "sparser": Kind("size", ("method", "against")),
    "optimum": Kind("parameters", ("method",)),
    "selects": Kind("size", ("method", "size")),
    "adjusts": Kind("parameters", ("method", "parameter")),
    "benchmark": Kind("cost", ()),
}


class Claim(Section):
    claim: str
    kind: Literal[*KINDS]  # type: ignore[valid-type]
    method: Names = ()
    against: Names = ()
    figure: Count | None = None  # of the paper; by default the first of the experiment's
    paper: Number | None = None
    paper_realizations: Count | None = None  # that the paper's figure is a mean of; by default as many as ours
    size: Count | None = None
    sizes: Values[Count] | None = None
    every_size: bool = False
    node: Literal[1, 2] | None = None  # of a chain that is scored at every pair of sizes
    parameter: str | None = None
    setting: Literal["fixed", "tuned"] | None = None
    tolerance: Number | None = None
    circular: bool = False  # We chose a setting so as to match it, so agreement is no evidence.
    tried: tuple[dict[str, Any], ...] = Field((), max_length=20)  # other values of the method's keys, or of `size`
    remark: str = ""

    @property
    def topic(self) -> str:
        return KINDS[self.kind].topic

    @model_validator(mode="after")
    def _complete(self) -> "Claim":
        needs = KINDS[self.kind].needs
        for key in needs:
            if getattr(self, key) in (None, ()):
                raise ValueError(f"a claim of kind {self.kind} needs `{key}`")
        if len(self.method) > 1 and "against" not in needs:
            raise ValueError(f"a claim of kind {self.kind} is about one method")
        if (self.tolerance or 0) < 0 and self.kind != "leads":
            raise ValueError("only a claim of kind leads may have a negative `tolerance`")
        if self.node and self.kind != "peak":
            raise ValueError("`node` applies to a claim of kind peak")
        for changes in self.tried:
            size = changes.get("size", 1)
            if isinstance(size, bool) or not isinstance(size, int) or size < 1:
                raise ValueError("a `size` under `tried` must be a whole number from 1 up")
        return self
