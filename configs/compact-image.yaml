name: compact-image
description: >-
  KMP-compact beside KMP-SSE and the SVM, on the splits of the image experiment. Every realisation is tuned on its
  own training rows.
dataset: image
split: {train: 1300, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -5, to: 1, step: 2}
  log2_C: {from: -1, to: 9, step: 2}
  beyond: 4
sweep: [4, 8, 16, 32]
methods:
  kmp-compact: {}
  kmp-sse: {bias: free, grid: {log2_lambda: {from: -10, to: 4}}}
  svm: {}
