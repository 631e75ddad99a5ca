"""Running a header on a simulated board. `.ci/run` sets KMPSVM_NEED_BOARDS, so that such tests must run there."""

import os

import pytest
import simulators
from export.programs import WARNINGS

MISSING = simulators.missing_tools()
needs_simulators = pytest.mark.skipif(
    bool(MISSING) and not os.environ.get("KMPSVM_NEED_BOARDS"),
    reason=f"the board tests need {', '.join(MISSING)}, which .ci/install-simulators installs on Debian",
)


def on_board(board, expression, rows):
    result = simulators.run(board, "model.h", expression, rows, "board", WARNINGS)
    assert result.fits, result.log
    return result
