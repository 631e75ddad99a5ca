name: image
source: the KMP paper
figures: [6]
description: Accuracy against the number of vectors on Image, from 1,300 training rows.
readings:
  - >-
    The paper prints C = 2^-7 for P-LSSVM.
    We take the reciprocal; docs/readings.md says why.
dataset: image
split: {train: 1300, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  search: coarse-to-fine
  beyond: 4
sweep: {from: 1, to: 400}
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse:
    bias: free
    fixed: {log2_lambda: -1}
    grid: &papers-protocol {tune_by: lssvm-loo, search: full, realizations: 5}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -1}, grid: *papers-protocol}
  kmp-loo: {fixed: {log2_lambda: -1}, grid: *papers-protocol}
  kmp-loowb: {fixed: {log2_lambda: -1}, grid: *papers-protocol}
  spsvm: {fixed: {log2_lambda: -1, log2_C: 4}, grid: {search: full, realizations: 5, vectors: 100}}
  p-lssvm: {fixed: {log2_lambda: -1, log2_C: 7}, grid: {search: full, realizations: 10, vectors: 100}}
  fs-lssvm: {}
  l0-lssvm: {}
  svm: {}
  lssvm: {}
claims_about: this-table
claims:
  - claim: KMP-SSE is the most accurate at every size
    kind: leads
    method: kmp-sse
    against: [kmp-loo, kmp-loowb, spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 1, to: 400}
    every_size: true
    headline: KMP-SSE is the most accurate at every size
  - claim: KMP-LOO is second from 1 to 9 vectors, ahead of all but KMP-SSE
    kind: leads
    method: kmp-loo
    against: [kmp-loowb, spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 1, to: 9}
    every_size: true
  - {claim: KMP's best λ is 2^-1, kind: optimum, method: kmp-sse}
  - {claim: "spSVM's best (λ, C) is (2^-1, 2^4)", kind: optimum, method: spsvm}
  - {claim: "P-LSSVM's best (λ, C) is (2^-1, 2^7)", kind: optimum, method: p-lssvm, printed: {log2_C: -7}}
