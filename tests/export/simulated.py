"""The mark of tests that need the simulators. `.ci/run` sets KMPSVM_NEED_BOARDS, so that they must run there."""

import os

import pytest
from simulators import missing_tools

needs_simulators = pytest.mark.skipif(
    bool(missing_tools()) and not os.environ.get("KMPSVM_NEED_BOARDS"),
    reason=f"the board tests need {', '.join(missing_tools())}, which .ci/install-simulators installs on Debian",
)
