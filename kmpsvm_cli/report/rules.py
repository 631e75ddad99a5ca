"""How to read the report's errors and verdicts, in plain words."""

ERRORS = [
    "A realisation is one split of the data into training and test rows, and each figure is a mean over them. ± is one "
    "standard error. It allows for the luck of the splits, which shrinks as more are run, and for the luck of the rows "
    "that happen to be in the data set, which does not. (Where every possible row is tested, as on the checkerboard, "
    "the rows add no luck.) † marks a size chosen on the test rows, which flatters the figure beside it."
]
VERDICTS = [
    "A claim is true if some quantity lies in a certain range: for example, if one method's lead over another is above "
    "zero. We measure that quantity and put an interval round it, of two standard errors each way, or more where there "
    "are few data. The claim holds if the whole interval lies inside the range, and does not hold if it lies wholly "
    "outside. Otherwise, or if no error can be estimated, it is inconclusive: these data cannot tell.",
    "Unless the config gives a tolerance, the range is the paper's accuracy ± 0.005, its size ± 10% (at least one "
    "vector), any lead above zero, or ± 0.01 for methods said to be alike. For an error in a target's units, those are "
    "0.5% and 1% of the error. A method is judged at its fixed values, if it has any.",
    "Methods are compared on the same test rows, so the luck that they share cancels, and a lead can be sure although "
    "their bands overlap. When our figure is set against the paper's, both come from the same rows, so only the luck "
    "of the splits counts, ours and the paper's. The interval is widened where a best size was chosen on test rows. A "
    "claim that makes several comparisons holds only if all do, and needs a wider interval to fail, since one of many "
    "may fail by luck. The comparison that speaks most against it is shown.",
    "Two kinds of claim are judged a little differently. A peak is where the paper puts it if the best model near that "
    "size beats the best elsewhere; the interval shows how far luck moves our peak. The paper's parameters are the "
    "best unless our grid's best beats them beyond error, so a tie counts as agreement.",
]
CIRCULAR = (
    "A claim that is not counted is circular: we chose a setting so as to match it, so agreement would be no evidence."
)
OLD_RULE = (
    "Results from an earlier release were judged by an old rule, which is overconfident: it often calls a difference "
    "real between methods that are equal. Their verdicts are counted apart. Run such an experiment again for verdicts "
    "that can be trusted."
)
