name: compact-adult
description: >-
  KMP-compact beside KMP-SSE and the SVM, on the splits of the adult experiment. Every realisation is tuned on its
  own training rows.
dataset: adult
split: {train: 6000, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -8, to: -4, step: 2}
  log2_C: {from: -1, to: 5, step: 2}
  beyond: 4
  rows: 2000
sweep: [2, 4, 8]
methods:
  kmp-compact: {}
  kmp-sse: {bias: free, grid: {log2_lambda: {from: -10, to: 4}}}
  svm: {}
