name: splice
source: the KMP paper
figures: [5]
description: Accuracy against the number of vectors on Splice, from 1,000 training rows.
readings:
  - >-
    The paper prints C = 2^-6 for P-LSSVM.
    We take the reciprocal; docs/readings.md says why.
dataset: splice
split: {train: 1000, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  search: coarse-to-fine
  beyond: 4
sweep: {from: 1, to: 400}
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse:
    bias: free
    fixed: {log2_lambda: -6}
    grid: &papers-protocol {tune_by: lssvm-loo, search: full, realizations: 5}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -6}, grid: *papers-protocol}
  kmp-loo: {fixed: {log2_lambda: -6}, grid: *papers-protocol}
  kmp-loowb: {fixed: {log2_lambda: -6}, grid: *papers-protocol}
  spsvm: {fixed: {log2_lambda: -6, log2_C: 2}, grid: {search: full, realizations: 5, vectors: 100}}
  p-lssvm: {fixed: {log2_lambda: -8, log2_C: 6}, grid: {search: full, realizations: 10, vectors: 100}}
  fs-lssvm: {}
  l0-lssvm: {}
  svm: {}
  lssvm: {}
claims_about: this-table
claims:
  - claim: KMP-SSE is the most accurate, on average over 1 to 400 vectors
    kind: leads
    method: kmp-sse
    against: [kmp-loo, kmp-loowb, spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 1, to: 400}
    headline: KMP-SSE is the most accurate
    remark: The paper does not say that this is so at every size, as it does for Image, so it is judged on average.
  - claim: All methods are alike near 400 vectors
    kind: similar
    method: &all [kmp-sse, kmp-loo, kmp-loowb, spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    against: *all
    sizes: {from: 381, to: 400}
    every_size: true
  - {claim: KMP's best λ is 2^-6, kind: optimum, method: kmp-sse}
  - {claim: "spSVM's best (λ, C) is (2^-6, 2^2)", kind: optimum, method: spsvm}
  - {claim: "P-LSSVM's best (λ, C) is (2^-8, 2^6)", kind: optimum, method: p-lssvm, printed: {log2_C: -6}}
