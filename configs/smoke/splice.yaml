name: smoke-splice
description: A reduced splice experiment, to check that everything runs.
dataset: splice
split: {train: 150, realizations: 2, seed: 0, scheme: rows}
grid:
  log2_lambda: [-7, -5]
  log2_C: [0, 4]
  realizations: 1
  vectors: 10
sweep: {from: 1, to: 20}
methods:
  kmp-sse: {bias: free, fixed: {log2_lambda: -6}}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -6}}
  kmp-loo: {fixed: {log2_lambda: -6}}
  kmp-loowb: {fixed: {log2_lambda: -6}}
  spsvm: {}
  p-lssvm: {}
  fs-lssvm: {}
  l0-lssvm: {}
  svm: {}
  lssvm: {}
claims:
  - {claim: KMP-SSE leads P-LSSVM, kind: leads, method: kmp-sse, against: [p-lssvm], sizes: {from: 1, to: 20}}
