"""The manual's blocks of code, and comparing the output that a page shows with what a command printed."""

import re

from samples import ROOT

# A kmp-compact model differs a little from one processor to the next (docs/compact.md), and so do these figures.
VARYING = re.compile(
    r"(?P<error>(?<=± )\d\.\d+)"
    r"|(?P<percent>\d\.\d+(?=% of labels change))"
    r"|(?P<changed>(?<=labels change \()\d+)"
    r"|(?P<score>\d\.\d+)"
    r"|(?P<rows>(?<=\()\d+(?= of \d+ labelled)|(?<=  )\d+(?=  ))"  # those predicted rightly, or a confusion matrix's
)
MOST_DIFFERENCE = {"error": 0.005, "score": 0.02, "rows": 3, "changed": 2, "percent": 0.35}


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    assert found
    return found


def not_printed(shown, printed):
    """Return the lines that a page shows and the command did not print, not even with another processor's figures."""
    return [line for line in shown.splitlines() if not any(are_alike(line, other) for other in printed.splitlines())]


def are_alike(shown, printed):
    if VARYING.sub("#", shown).split() != VARYING.sub("#", printed).split():
        return False
    pairs = zip(VARYING.finditer(shown), VARYING.finditer(printed), strict=True)
    return all(abs(float(one[0]) - float(other[0])) <= MOST_DIFFERENCE[one.lastgroup] for one, other in pairs)
