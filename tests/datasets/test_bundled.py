import hashlib

import numpy as np
import pytest
from samples import ROOT

from kmpsvm_cli.datasets.bundled import NAMED_SETS, PREPARED_SETS, SMALL_UCI_SETS, load_bundled, load_dataset
from kmpsvm_cli.experiment.splits import Splitter

COUNTS = {
    "banana": (2, [2924, 2376]),
    "image": (18, [898, 1188]),
    "splice": (60, [1647, 1344]),
    "adult": (123, [24720, 7841]),
    "dna": (180, [767, 765, 1654]),
    "leukemia": (3051, [27, 11]),
    "sonar": (60, [111, 97]),
    "vehicle": (18, [218, 212, 217, 199]),
    "wisconsin": (9, [444, 239]),
}


@pytest.mark.parametrize("name", COUNTS)
def test_features_and_classes_have_the_published_counts(name):
    dataset = load_bundled(name)
    assert (dataset.features.shape[1], list(np.bincount(dataset.labels))) == COUNTS[name]


def test_files_match_their_checksums():
    lines = [line.split() for line in (ROOT / "data" / "SHA256SUMS").read_text().splitlines()]
    found = {f"{name}.npz": (ROOT / "data" / f"{name}.npz").read_bytes() for name in PREPARED_SETS | SMALL_UCI_SETS}
    assert {name: hashlib.sha256(data).hexdigest() for name, data in found.items()} == {n: s for s, n in lines}


@pytest.mark.parametrize("realization", [0, 1])
def test_the_checkerboard_is_a_sample_scored_on_the_whole_board(realization):
    board = load_bundled("checkerboard")
    training, test = Splitter().rows(board, realization)
    points = np.round((board.features.to_numpy() + 1) * 99.5).astype(int)
    assert len(np.unique(points[training], axis=0)) == len(training) == 1000
    assert len(np.unique(points[test], axis=0)) == len(test) == 40_000
    assert np.array_equal(board.labels, (points // 50).sum(axis=1) % 2)


def test_the_command_lists_every_set(kmpsvm):
    lines = kmpsvm("datasets").stdout.splitlines()
    assert set(NAMED_SETS) <= {line.split()[0] for line in lines if line.strip()}


@pytest.mark.parametrize("splitter", [Splitter(400), Splitter(0.3, stratify=True), Splitter(folds=5, stratify=True)])
def test_splits_divide_the_rows_and_depend_on_seed_and_number_alone(splitter):
    banana = load_bundled("banana")
    training, test = splitter.rows(banana, 3)
    assert sorted([*training, *test]) == list(range(5300))
    assert not np.array_equal(training, splitter.rows(banana, 4)[0])
    assert np.array_equal(training, splitter.rows(banana, 3)[0])


def test_folds_hold_each_row_out_once_and_then_reshuffle():
    leukemia, splitter = load_bundled("leukemia"), Splitter(folds=5, stratify=True)
    held_out = [splitter.rows(leukemia, number)[1] for number in range(10)]
    assert sorted(np.concatenate(held_out[:5])) == sorted(np.concatenate(held_out[5:])) == list(range(38))
    assert {leukemia.labels[rows].sum() for rows in held_out} == {2, 3}
    assert not np.array_equal(held_out[0], held_out[5])


def test_dna_nodes_have_the_papers_rows():
    dna = load_bundled("dna")
    counts = np.bincount(dna.labels[Splitter(0.8, stratify=True).rows(dna, 0)[0]])
    assert (counts.sum(), counts.sum() - counts.max()) == (2548, 1225)


def test_a_set_is_loaded_as_arrays():
    X, y = load_dataset("banana")
    assert X.shape == (5300, 2) and X.dtype == float and np.unique(y, return_counts=True)[1].tolist() == [2924, 2376]
    assert load_dataset("iris")[0].shape == (150, 4) and len(np.unique(load_dataset("diabetes")[1])) > 200
    with pytest.raises(ValueError, match="banana"):
        load_dataset("bananas")
