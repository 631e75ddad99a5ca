name: smoke-compact-image
description: A reduced compact-image experiment, to check that everything runs.
dataset: image
# With fewer rows, the processor's rounding moves kmp-compact's accuracy too far for a golden table.
split: {train: 600, realizations: 2, seed: 0, scheme: rows}
grid: {log2_lambda: [-2, 0], log2_C: [0, 4]}
sweep: [2, 4]
methods:
  kmp-compact: {}
  kmp-sse: {fixed: {log2_lambda: -1}, grid: false}
  svm: {}
