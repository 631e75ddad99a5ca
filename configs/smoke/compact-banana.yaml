name: smoke-compact-banana
description: A reduced compact-banana experiment, to check that everything runs.
dataset: banana
split: {train: 150, realizations: 2, seed: 0, scheme: rows}
grid: {log2_lambda: [-2, 0], log2_C: [0, 4]}
sweep: [2, 4]
methods:
  kmp-compact: {}
  kmp-sse: {fixed: {log2_lambda: -1}, grid: false}
  svm: {}
