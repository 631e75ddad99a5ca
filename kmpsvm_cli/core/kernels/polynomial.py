"""The polynomial kernel."""

from dataclasses import dataclass

from ..arrays import Floats
from .kernel import Kernel


@dataclass(frozen=True)
class Polynomial(Kernel):
    """k(x, z) = (gamma x'z + coef0)^degree."""

    gamma: float
    degree: int = 3
    coef0: float = 1.0

    def __post_init__(self) -> None:
        if not 1 <= self.degree <= 100:
            raise ValueError("degree must be from 1 to 100")

    @property
    def positive_semidefinite(self) -> bool:
        return self.coef0 >= 0

    def matrix(self, X: Floats, Z: Floats) -> Floats:
        values = (self.gamma * X) @ Z.T
        values += self.coef0
        values **= self.degree
        return values
