name: compact-splice
description: >-
  KMP-compact beside KMP-SSE and the SVM, on the splits of the splice experiment. Every realisation is tuned on its
  own training rows.
dataset: splice
split: {train: 1000, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -9, to: -5}
  log2_C: {from: -1, to: 5, step: 2}
  beyond: 4
sweep: [2, 4, 8, 16]
methods:
  kmp-compact: {}
  kmp-sse: {bias: free, grid: {log2_lambda: {from: -10, to: 4}}}
  svm: {}
