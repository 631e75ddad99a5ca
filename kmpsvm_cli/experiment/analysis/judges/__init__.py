"""The judges. Each turns the sweeps that a claim names into a judgement, and `KINDS` names the judge of each kind."""

from pkgutil import resolve_name

from ....evaluation.claims import KINDS
from .case import Case
from .verdict import Judgement


def judge(case: Case) -> Judgement:
    """Judge a claim by the rule of its kind. Raises `Skipped` if the run lacks something that the claim is about."""
    return resolve_name(f"{__name__}.{KINDS[case.claim.kind].judge}")(case)
