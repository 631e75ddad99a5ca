"""The rows of claims.csv and trials.csv as records, each joined to the claim that the config states."""

from dataclasses import dataclass, fields
from typing import Any, Self

from ..storage.results import Results
from ..storage.run_record import StoredClaim
from .wording import sets_of

NOWHERE = ("", "no size")  # how a list of sizes says that it is empty


@dataclass(frozen=True)
class Measured:
    """One judgement of a claim. A number that does not apply is NaN."""

    verdict: str
    ours: float
    low: float
    high: float
    method: str
    against: str
    n_sv: float
    n_sv_last: float
    realizations: float
    agrees_at: str
    holds_at: str
    fails_at: str
    crossover: float
    crossover_low: float
    crossover_high: float

    @classmethod
    def of_row(cls, row: dict[Any, Any], **others: Any) -> Self:
        cells = row | others
        return cls(**{field.name: cells[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class FurtherJudgement(Measured):
    """The claim judged again: under another interpretation, or with other values."""

    cause: str
    change: str


@dataclass(frozen=True)
class JudgedClaim(Measured):
    """A claim with its verdict. docs/claims.md describes the columns."""

    results: Results  # of the experiment, or of the study's set, in which it was judged
    number: int  # in that table, from 1
    stated: StoredClaim
    further: list[FurtherJudgement]
    claim: str
    kind: str
    about: str  # empty if an earlier release's rules gave the verdict
    topic: str
    quantity: str
    unit: str
    paper: float
    paper_crossover: float
    standard_error: float
    true_low: float
    true_high: float
    verdict_on_new_data: str
    reason: str
    needs: str
    needed: float
    our_best: str
    chosen_on_test: bool
    detail: str
    reading: str
    figure: float
    headline: str
    remark: str
    expected: str

    @property
    def where(self) -> str:
        return self.results.run.name

    @property
    def interpretations(self) -> dict[str, Measured]:
        """The claim's judgement under each interpretation, beginning with the one that gives the verdict."""
        return {self.reading: self} | {other.change: other for other in self.judged_again("reading")}

    def judged_again(self, cause: str) -> list[FurtherJudgement]:
        return [other for other in self.further if other.cause == cause]

    def key(self, name: str) -> Any:
        """Return what the config gives this claim under a key, or None."""
        return self.stated.model_dump().get(name)


def judged_claims(results: Results) -> list[JudgedClaim]:
    """Return the claims of an experiment, or those of each of a study's sets in turn."""
    return [claim for of_set in sets_of(results) for claim in _of_one_set(of_set)]


def _of_one_set(results: Results) -> list[JudgedClaim]:
    unmatched, further_rows = list(results.run.config.claims), results.table("trials").to_dict("records")
    claims = []
    for number, row in enumerate(results.table("claims").to_dict("records"), start=1):
        # Two claims may have the same words, and a skipped claim has no row.
        candidates = [stated for stated in unmatched if (stated.claim, stated.kind) == (row["claim"], row["kind"])]
        stated = candidates[0] if candidates else StoredClaim(claim=row["claim"], kind=row["kind"])
        unmatched = [other for other in unmatched if other is not stated]
        further = [FurtherJudgement.of_row(other) for other in further_rows if other["number"] == number]
        claims.append(JudgedClaim.of_row(row, results=results, number=number, stated=stated, further=further))
    return claims
