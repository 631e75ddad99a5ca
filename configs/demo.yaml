name: demo
source: the KMP paper
figures: [4]
description: >-
  The paper's Banana experiment in small: ten realisations, up to 100 vectors, and without the slowest rivals. Each
  training set chooses its own size.
dataset: banana
split: {train: 400, realizations: 10, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  tune_by: lssvm-loo
sweep: {from: 1, to: 100}
choose_size: true
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse: {bias: free, fixed: {log2_lambda: -1}}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -1}}
  kmp-loo: {fixed: {log2_lambda: -1}}
  kmp-loowb: {fixed: {log2_lambda: -1}}
  spsvm: {fixed: {log2_lambda: 1, log2_C: 6}, grid: false}
  p-lssvm: {fixed: {log2_lambda: 1, log2_C: 8}, grid: false}
  lssvm: {}
claims:
  - {claim: KMP-SSE reaches 0.8933 with 8 vectors, kind: accuracy, method: kmp-sse, size: 8, paper: 0.8933, paper_realizations: 20}
  - {claim: KMP-LOOwb reaches 0.8925 with 9 vectors, kind: accuracy, method: kmp-loowb, size: 9, paper: 0.8925, paper_realizations: 20}
  - {claim: KMP-LOO reaches 0.8916 with 11 vectors, kind: accuracy, method: kmp-loo, size: 11, paper: 0.8916, paper_realizations: 20}
  - {claim: spSVM reaches 0.8923 with 23 vectors, kind: accuracy, method: spsvm, size: 23, paper: 0.8923, paper_realizations: 20}
  - {claim: KMP-SSE's best accuracy is 0.8933, kind: accuracy, method: kmp-sse, paper: 0.8933, paper_realizations: 20}
  - {claim: KMP's best λ is 2^-1, kind: optimum, method: kmp-sse}
