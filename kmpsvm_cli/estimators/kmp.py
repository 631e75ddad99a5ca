"""The paper's methods as scikit-learn estimators."""

from typing import Any, ClassVar, Literal, Self, cast, get_args

import numpy as np
from scipy.linalg import block_diag
from sklearn.base import is_regressor

from ..core.arrays import Floats
from ..core.kernels import KERNELS, Kernel, make_kernel
from ..core.memory import require_memory
from ..core.model import Model
from ..core.path import KernelPath
from ..evaluation.holdout import Holdout
from ..methods.fitted import EncodedRows, FittedChain, FittedRegressor, FittedScorer, fit_model
from ..methods.method import Method, Request
from ..solvers.pursuit.kmp import Bias, Criterion, pursue, pursuit_bytes
from .base import KernelClassifier, KernelEstimator, KernelRegressor, seed_of
from .parameters import FINITE, NONE, POSITIVE, SEED, Rule, instance_of, one_of, whole


class _KMP(KernelEstimator):
    _rules: ClassVar[dict[str, Rule]] = {
        "n_vectors": whole(1),
        "criterion": one_of(get_args(Criterion)),
        "bias": one_of(get_args(Bias)),
        "gamma": POSITIVE,
        "kernel": one_of(KERNELS) | instance_of(Kernel),
        "degree": whole(1),
        "coef0": FINITE,
        "candidates": whole(1) | NONE,
        "random_state": SEED,
    }

    n_vectors: int
    criterion: Criterion
    bias: Bias
    kernel: str | Kernel
    candidates: int | None
    random_state: Any

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._training_arrays(X, y)
        remedy = "set or lower `candidates` to choose among a sample of rows"
        needed = pursuit_bytes(len(X), self.n_vectors, self.candidates)
        require_memory(needed, f"fitting on {len(X):,} rows", remedy, MemoryError)
        kernel = self.kernel if isinstance(self.kernel, Kernel) else make_kernel(self.kernel, self.get_params())
        fitted = self._fitted_nodes(X, labels, kernel)
        paths = [cast(KernelPath, node.paths[0]) for node in fitted.nodes]
        self.support_ = np.concatenate([node.rows[path.rows] for node, path in zip(fitted.nodes, paths, strict=True)])
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = block_diag(*(path.models[0].weights.T for path in paths))
        self.intercept_ = np.concatenate([path.biases.ravel() for path in paths])
        self.stop_reasons_ = [str(path.stop) for path in paths]
        self._model = Model.plain(kernel, self.support_vectors_, self.dual_coef_.T, self.intercept_)
        self._problem = fitted.problem
        return self

    def _fitted_nodes(
        self, X: Floats, labels: np.ndarray, kernel: Kernel
    ) -> FittedRegressor | FittedChain | FittedScorer:
        """Fit as an experiment does, except that every node of a chain gets all of `n_vectors`."""

        def pursuit(X: Floats, y: Floats, request: Request) -> KernelPath:
            settings = (self.n_vectors, self.criterion, self.bias, self.candidates, request.seed)
            return pursue(X, y, kernel, *settings, numeric=request.numeric).path(request.sizes)

        sizes, options = (int(self.n_vectors),), {"multiclass": getattr(self, "multiclass", "chain")}
        request = Request(sizes, {}, options, seed_of(self.random_state), numeric=is_regressor(self))
        most_nodes = 1 if request.numeric else len(self.classes_)
        training = EncodedRows(X, labels, Holdout.of_rows(len(X)))
        return fit_model(Method(pursuit), training, request, node_sizes=[sizes] * most_nodes)


class KMPClassifier(KernelClassifier, _KMP):
    """A sparse least-squares SVM built by kernel matching pursuit, on X as given.

    Parameters
    ----------
    n_vectors : the most vectors to choose. The bias is not counted.
    criterion : "sse" for the squared error, or "loo" for the number of leave-one-out errors.
    bias : "none", "free", or "constrained" so that the weights sum to about zero (KMP-LOOwb).
    gamma : the kernel's scale, which the paper calls lambda. The linear kernel has none.
    kernel : "gaussian", exp(-gamma |x - z|^2); "laplacian", exp(-gamma |x - z|_1); "polynomial",
        (gamma x'z + coef0)^degree; or "linear", x'z.
    degree, coef0 : of the polynomial kernel.
    candidates : choose among a sample of this many rows, while fitting on all. By default every row is a candidate.
    random_state : seeds that sample.
    multiclass : for more than two classes. "chain" is the paper's chain of binary nodes, largest class first, each with
        up to `n_vectors` vectors. "shared" is one node of up to `n_vectors` vectors, with an output for each class.

    Attributes
    ----------
    support_ : (vectors,) training rows in order of selection, node after node.
    support_vectors_ : (vectors, features)
    dual_coef_ : (outputs, vectors)
    intercept_ : (outputs,)
    stop_reasons_ : why each node's selection ended.
    """

    _rules: ClassVar[dict[str, Rule]] = _KMP._rules | {"multiclass": one_of(["chain", "shared"])}

    def __init__(
        self,
        n_vectors: int = 20,
        criterion: Criterion = "sse",
        bias: Bias = "none",
        gamma: float = 0.5,
        kernel: str | Kernel = "gaussian",
        *,
        degree: int = 3,
        coef0: float = 1.0,
        candidates: int | None = None,
        random_state: Any = 0,
        multiclass: Literal["chain", "shared"] = "chain",
    ) -> None:
        self.n_vectors, self.criterion, self.bias = n_vectors, criterion, bias
        self.gamma, self.kernel, self.degree, self.coef0 = gamma, kernel, degree, coef0
        self.candidates, self.random_state, self.multiclass = candidates, random_state, multiclass


class KMPRegressor(KernelRegressor, _KMP):
    """Kernel matching pursuit for a numeric target, on X as given.

    Its parameters and attributes are those of `KMPClassifier`, without `multiclass`. The bias is free by default, and
    the criterion "loo" takes the row that leaves the least sum of squared leave-one-out residuals (PRESS).
    """

    def __init__(
        self,
        n_vectors: int = 20,
        criterion: Criterion = "sse",
        bias: Bias = "free",
        gamma: float = 0.5,
        kernel: str | Kernel = "gaussian",
        *,
        degree: int = 3,
        coef0: float = 1.0,
        candidates: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_vectors, self.criterion, self.bias = n_vectors, criterion, bias
        self.gamma, self.kernel, self.degree, self.coef0 = gamma, kernel, degree, coef0
        self.candidates, self.random_state = candidates, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # The width is not tuned, and the default is too narrow for the ten features of scikit-learn's own check.
        tags.regressor_tags.poor_score = self.kernel == "gaussian" and self.gamma >= 0.5
        return tags
