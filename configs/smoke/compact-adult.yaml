name: smoke-compact-adult
description: A reduced compact-adult experiment, to check that everything runs.
dataset: adult
split: {train: 200, realizations: 2, seed: 0, scheme: rows}
grid: {log2_lambda: [-7, -5], log2_C: [0, 4]}
sweep: [2, 4]
methods:
  kmp-compact: {}
  kmp-sse: {fixed: {log2_lambda: -6}, grid: false}
  svm: {}
