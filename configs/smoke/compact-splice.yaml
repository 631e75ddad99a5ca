name: smoke-compact-splice
description: A reduced compact-splice experiment, to check that everything runs.
dataset: splice
# With fewer rows, the processor's rounding moves kmp-compact's accuracy too far for a golden table.
split: {train: 500, realizations: 2, seed: 0, scheme: rows}
grid: {log2_lambda: [-7, -5], log2_C: [0, 4]}
sweep: [2, 4]
methods:
  kmp-compact: {}
  kmp-sse: {fixed: {log2_lambda: -6}, grid: false}
  svm: {}
