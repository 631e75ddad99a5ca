name: adult
source: the KMP paper
figures: [7]
description: Accuracy against the number of vectors on Adult, from 6,000 training rows.
readings:
  - >-
    The paper prints C = 2^-1 for P-LSSVM.
    We take the reciprocal; docs/readings.md says why.
dataset: adult
split: {train: 6000, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  search: coarse-to-fine
  beyond: 4
  rows: 2000
sweep: {from: 1, to: 400}
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse:
    bias: free
    fixed: {log2_lambda: -6}
    grid: &papers-protocol {tune_by: lssvm-loo, search: full, realizations: 3, rows: null}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -6}, grid: *papers-protocol}
  kmp-loo: {fixed: {log2_lambda: -6}, grid: *papers-protocol}
  kmp-loowb: {fixed: {log2_lambda: -6}, grid: *papers-protocol}
  spsvm: {fixed: {log2_lambda: -6, log2_C: 2}, grid: &whole-grid {search: full, realizations: 3, vectors: 100}}
  p-lssvm: {fixed: {log2_lambda: -6, log2_C: 1}, grid: *whole-grid}
  fs-lssvm: {}
  l0-lssvm: {}
  svm: {}
  lssvm: {}
claims_about: this-table
claims:
  - claim: The KMP methods lead from 1 to 13 vectors
    kind: leads
    method: [kmp-sse, kmp-loo, kmp-loowb]
    against: [spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 1, to: 13}
    crossover: 13
    headline: &order KMP leads up to 13 vectors, KMP-SSE up to 45, and then spSVM; above 200, KMP-SSE is last
    every_size: true
  - claim: KMP-SSE leads from 14 to 45 vectors
    kind: leads
    method: kmp-sse
    against: &others [kmp-loo, kmp-loowb, spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 14, to: 45}
    crossover: 45
    headline: *order
    every_size: true
  - claim: spSVM leads above 45 vectors
    kind: leads
    method: spsvm
    against: [kmp-sse, kmp-loo, kmp-loowb, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 46, to: 400}
    crossover: 45
    headline: *order
    every_size: true
  - claim: KMP-SSE is the least accurate above 200 vectors
    kind: leads
    method: *others
    against: [kmp-sse]
    sizes: {from: 201, to: 400}
    crossover: 200
    headline: *order
    every_size: true
  - claim: Below 100 vectors, both LOO methods are like FS-LSSVM, L0 LS-SVM and P-LSSVM
    kind: similar
    method: [kmp-loo, kmp-loowb]
    against: [fs-lssvm, l0-lssvm, p-lssvm]
    sizes: {from: 1, to: 99}
    every_size: true
  - {claim: KMP takes time in proportion to vectors × rows² and memory to rows², kind: benchmark}
  - {claim: KMP's best λ is 2^-6, kind: optimum, method: kmp-sse}
  - {claim: "spSVM's best (λ, C) is (2^-6, 2^2)", kind: optimum, method: spsvm}
  - {claim: "P-LSSVM's best (λ, C) is (2^-6, 2^1)", kind: optimum, method: p-lssvm, printed: {log2_C: -1}}
