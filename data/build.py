"""Rebuild the bundled data sets from their upstream packages. README.md beside this file gives the commands."""

import hashlib
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import rdata

ADULT_CUTS = {
    "age": [26, 33, 41, 50],
    "fnlwgt": [106648, 158662, 196338, 259873],
    "education-num": [9, 10, 11, 13],
    "capital-gain": [1],
    "capital-loss": [1],
    "hours-per-week": [35, 40, 41, 48],
}
SMALL_UCI_SETS = ("australian", "bands", "heart", "ionosphere", "mammographic", "sonar", "vehicle", "wisconsin")
Arrays = dict[str, np.ndarray]


def find(upstream: Path, name: str) -> Path:
    return next(upstream.rglob(name))


def read_rows(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, header=None, skipinitialspace=True)


def standardised(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)


def signs(positive: pd.Series | np.ndarray) -> np.ndarray:
    return np.where(positive, 1, -1).astype(np.int8)


def banana(upstream: Path) -> Arrays:
    rows = read_rows(find(upstream, "banana.dat"))
    return {"X": rows[[0, 1]].to_numpy(), "y": signs(rows[2] > 0)}


def image(upstream: Path) -> Arrays:
    rows = read_rows(find(upstream, "segment.dat"))
    X = standardised(rows.drop(columns=[2, 19]).to_numpy())
    distinct = ~rows.duplicated().to_numpy()
    return {"X": X[distinct], "y": signs(rows[19].isin([1, 2, 3, 6]))[distinct]}


def splice(upstream: Path) -> Arrays:
    rows = read_rows(find(upstream, "splice.dat"))
    codes = rows.drop(columns=60).map({"A": 1, "G": 2, "C": 3, "T": 4}.get)
    codes["label"] = signs(rows[60].isin(["EI", "IE"]))
    codes = codes.dropna().drop_duplicates()
    return {"y": codes.pop("label").to_numpy(), "X": standardised(codes.to_numpy(float))}


def adult(upstream: Path) -> Arrays:
    rows = read_rows(find(upstream, "adult.data"))
    lines = find(upstream, "adult.names").read_text().splitlines()
    attributes = [line.rstrip(".").split(": ") for line in lines if ": " in line and not line.startswith("|")]
    indicators = {}
    for position, (name, levels) in enumerate(attributes):
        if name in ADULT_CUTS:
            bins = np.searchsorted(ADULT_CUTS[name], rows[position], side="right")
            indicators |= {f"{name} bin {k}": bins == k for k in range(len(ADULT_CUTS[name]) + 1)}
        else:
            indicators |= {f"{name}={level}": rows[position] == level for level in levels.split(", ")}
    X = np.column_stack(list(indicators.values())).astype(np.uint8)
    return {"X": X, "y": signs(rows[14] == ">50K"), "features": np.array(list(indicators))}


def dna(upstream: Path) -> Arrays:
    rows = rdata.read_rda(find(upstream, "DNA.rda"), default_encoding="ascii")["DNA"]
    return {"y": rows.pop("Class").to_numpy(dtype="U2"), "X": rows.astype(int).to_numpy(np.uint8)}


def leukemia(upstream: Path) -> Arrays:
    golub = rdata.read_rda(find(upstream, "golub.RData"), default_encoding="ascii")
    probes = np.asarray(golub["golub.gnames"]).reshape(-1, 3, order="F")[:, 2]
    labels = np.where(np.asarray(golub["golub.cl"]) == 1, "AML", "ALL")
    return {"X": np.asarray(golub["golub"]).T, "y": labels, "features": probes.astype(str)}


def checkerboard(_: Path) -> Arrays:
    points = np.indices((200, 200)).reshape(2, -1).T
    labels = signs((points // 50).sum(axis=1) % 2 == 1)
    board = points / 99.5 - 1
    sample = np.random.default_rng(0).choice(len(board), 1000, replace=False)
    return {"X": board[sample], "y": labels[sample], "X_population": board, "y_population": labels}


def planted(_: Path) -> Arrays:
    generator = np.random.default_rng(0)
    X = generator.standard_normal((400, 500)).round(2)
    true = np.array([10, 110, 210, 310, 410])
    score = X[:, true] @ [1, -1, 1, -1, 1] + 0.3 * generator.standard_normal(len(X))
    names = [f"true_{j}" if j in true else f"noise_{j}" for j in range(X.shape[1])]
    return {"X": X, "y": signs(score > 0), "features": np.array(names)}


def as_keel_has_it(upstream: Path, name: str) -> Arrays:
    rows = read_rows(find(upstream, f"{name}.dat"))
    labels = rows.pop(rows.columns[-1])
    y = labels.to_numpy() if pd.api.types.is_integer_dtype(labels) else np.array(labels.str.strip().tolist())
    return {"X": rows.to_numpy(float), "y": y}


def save(name: str, arrays: Arrays) -> None:
    """Write the set beside this file, and print its line of SHA256SUMS."""
    file = Path(__file__).with_name(f"{name}.npz")
    np.savez_compressed(file, **arrays)
    print(hashlib.sha256(file.read_bytes()).hexdigest(), file.name, sep="  ")


if __name__ == "__main__":
    upstream = Path(sys.argv[1])
    for build in (banana, image, splice, adult, dna, leukemia, checkerboard, planted):
        save(build.__name__, build(upstream))
    for name in SMALL_UCI_SETS:
        save(name, as_keel_has_it(upstream, name))
