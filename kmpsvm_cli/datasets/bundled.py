"""The data sets and configs that ship with the package."""

from pathlib import Path

import numpy as np
import pandas as pd

from ..core.errors import suggestion
from .dataset import Dataset

_PACKAGE = Path(__file__).parent.parent
# A wheel holds `configs/` and `data/` inside the package; a checkout holds them beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

# These are already scaled as their papers had them, so experiments leave their scale alone.
PREPARED_SETS = {
    "banana": "Rätsch's two-dimensional benchmark",
    "image": "UCI Image Segmentation",
    "splice": "UCI splice junctions",
    "adult": "UCI Adult, in LIBSVM's a9a form",
    "dna": "StatLog DNA",
    "checkerboard": "A sample of a 4 × 4 board",
    "leukemia": "Golub's gene expression data",
    "planted": "Synthetic, with 5 true features",
}
# These are in their original units. data/README.md gives the rule that chose them.
SMALL_UCI_SETS = {
    "australian": "StatLog Australian credit approval",
    "bands": "UCI Cylinder Bands",
    "heart": "StatLog Heart",
    "ionosphere": "UCI Ionosphere",
    "mammographic": "UCI Mammographic Mass",
    "sonar": "UCI Sonar, mines against rocks",
    "vehicle": "StatLog Vehicle Silhouettes",
    "wisconsin": "UCI Wisconsin breast cancer, the original set",
}
# These come with scikit-learn, and are in their original units too.
SCIKIT_LEARN = {
    "iris": "Fisher's irises, from scikit-learn",
    "wine": "UCI Wine, from scikit-learn",
    "breast_cancer": "UCI Wisconsin diagnostic breast cancer, from scikit-learn",
    "digits": "UCI handwritten digits, from scikit-learn",
    "diabetes": "The progress of diabetes, a numeric target, from scikit-learn",
}
NAMED_SETS = PREPARED_SETS | SMALL_UCI_SETS | SCIKIT_LEARN
# Every bundled set is usually divided by single rows at random, although several are stored in a sorted order.
USUAL_SCHEME = "rows"


def load_dataset(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return X and y of a bundled set, with the rows that `kmpsvm datasets` counts and the set's own labels."""
    if name not in NAMED_SETS:
        raise ValueError(f"no bundled set is called {name!r}; {suggestion(name, NAMED_SETS)}")
    if name in SCIKIT_LEARN:
        dataset = _from_scikit_learn(name)
        return dataset.features.to_numpy(float, copy=True), dataset.labels
    with np.load(SHIPPED / "data" / f"{name}.npz") as file:
        return file["X"].astype(float), file["y"]


def load_bundled(name: str) -> Dataset:
    """Return a bundled set by its name. A set that comes with its whole population is tested on that population."""
    if name in SCIKIT_LEARN:
        return _from_scikit_learn(name)
    with np.load(SHIPPED / "data" / f"{name}.npz") as file:
        arrays = dict(file)
    X, y = arrays["X"], arrays["y"]
    has_population = "X_population" in arrays
    if has_population:
        X = np.vstack([X, arrays["X_population"]])
        y = np.append(y, arrays["y_population"])
    names = arrays.get("features", [f"x{j + 1}" for j in range(X.shape[1])])
    classes, labels = np.unique(y, return_inverse=True)
    features = pd.DataFrame(X, columns=[str(name) for name in names])
    n_test = len(y) - len(arrays["y"])
    return Dataset(features, labels, tuple(map(str, classes)), n_test, population=has_population)


def _from_scikit_learn(name: str) -> Dataset:
    from sklearn import datasets

    loaded = getattr(datasets, f"load_{name}")()
    features = pd.DataFrame(loaded.data, columns=[str(feature) for feature in loaded.feature_names])
    return Dataset(features, loaded.target, tuple(map(str, loaded.get("target_names", ()))))
