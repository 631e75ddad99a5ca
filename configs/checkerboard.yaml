name: checkerboard
source: the KMP paper
figures: [1, 2, 3]
description: >-
  Each realisation is a fresh sample of 1,000 points, not Ho and Kleinberg's, and is scored on all 40,000 points of the
  board. The regions are the first sample's.
readings:
  - >-
    The paper prints C = 2^-10 for the SVM and 2^-3 for the LS-SVM. We take the reciprocals; docs/readings.md says why.
dataset: checkerboard
split: {realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  search: coarse-to-fine
  beyond: 4
sweep: {from: 1, to: 100}
regions: [50, 60]
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse:
    bias: free
    fixed: {log2_lambda: 6}
    grid: &papers-protocol {tune_by: lssvm-loo, search: full, realizations: 5}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: 6}, grid: *papers-protocol}
  kmp-loo: {fixed: {log2_lambda: 6}, grid: *papers-protocol}
  kmp-loowb: {fixed: {log2_lambda: 6}, grid: *papers-protocol}
  lssvm: {fixed: {log2_lambda: 6, log2_C: 3}, grid: *papers-protocol}
  svm: {fixed: {log2_lambda: 3, log2_C: 10}, grid: {search: full, realizations: 5}}
claims_about: this-table
claim_repeats: 5  # Claims on fixed values get 100 realisations, and the figures keep 20.
claims:
  - &beats
    claim: KMP-LOO beats KMP-SSE at 50 and 60 vectors
    figure: 3
    kind: leads
    method: kmp-loo
    against: [kmp-sse]
    sizes: [50, 60]
    every_size: true
    tried: [{log2_lambda: 5}, {log2_lambda: 7}]
    headline: KMP-LOO beats KMP-SSE and KMP-LOOwb at 50 and 60 vectors
  - {<<: *beats, claim: KMP-LOO beats KMP-LOOwb at 50 and 60 vectors, against: [kmp-loowb]}
  - {claim: The SVM keeps 70 vectors, figure: 2, kind: size, method: svm, paper: 70, paper_realizations: 1}
  - {claim: KMP's best λ is 2^6, figure: 3, kind: optimum, method: kmp-sse}
  - {claim: "The LS-SVM's best (λ, C) is (2^6, 2^3)", figure: 2, kind: optimum, method: lssvm, printed: {log2_C: -3}}
  - {claim: "The SVM's best (λ, C) is (2^3, 2^10)", figure: 2, kind: optimum, method: svm, printed: {log2_C: -10}}
