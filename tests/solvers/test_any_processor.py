"""Rounding, which differs between processors, changes no method's size or prediction."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import ROOT
from solvers.tied_fits import outcomes

from kmpsvm_cli.core.kernels import Gaussian
from kmpsvm_cli.core.path import KernelPath

OLDER_X86 = {"NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR", "OPENBLAS_CORETYPE": "Sandybridge"}
OLDER_ARM = {"OPENBLAS_CORETYPE": "ARMV8"}


class Jittered(Gaussian):
    """Wrong in the last digit, as on another processor. This works where no setting changes the instructions."""

    def training_matrix(self, X, Z):
        matrix = super().training_matrix(X, Z)
        return matrix * (1 + np.finfo(float).eps * np.random.default_rng(0).integers(-1, 2, matrix.shape))


def unequal(first, second):
    return [name for name in first if not np.array_equal(first[name], second[name])]


def outcomes_under(settings, file):
    environment = {name: value for name, value in os.environ.items() if name not in {*OLDER_X86, "NUMBA_CPU_NAME"}}
    environment |= {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")]), "OPENBLAS_NUM_THREADS": "1"}
    script = Path(__file__).with_name("tied_fits.py")
    subprocess.run([sys.executable, script, file], env=environment | settings, check=True)
    with np.load(file) as arrays:
        return dict(arrays)


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return outcomes_under({}, tmp_path_factory.mktemp("native") / "native.npz")


def test_an_older_instruction_set_changes_nothing(native, tmp_path):
    older = OLDER_X86 if platform.machine().lower() in ("x86_64", "amd64") else OLDER_ARM
    assert unequal(native, outcomes_under(older | {"NUMBA_CPU_NAME": "generic"}, tmp_path / "older.npz")) == []


def test_the_kernels_last_digit_changes_nothing(native):
    assert unequal(native, outcomes(Jittered)) == []


def test_an_output_is_zero_when_it_cancels_and_keeps_its_sign_when_it_is_only_far():
    # The second size adds a centre beside the far row, which must not change what the first size says of that row.
    centres, weights = np.array([[0.0], [2.0], [9.0]]), np.array([[0.1 + 0.2, 1.0], [-0.3, 0.0], [0.0, 1.0]])
    midway, far = KernelPath(centres, weights, np.zeros(2), 1.0).decisions(np.array([[1.0], [9.0]]))[:, 0]
    assert midway == 0
    assert -1e-20 < far < 0
