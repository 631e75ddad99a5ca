name: dna
source: the KMP paper
figures: [8]
description: Three classes in a chain of two nodes, which share one λ, at all 65 × 65 pairs of sizes.
readings:
  - >-
    The paper prints C = 2^-8 for FS-LSSVM and 2^-3 for P-LSSVM.
    We take the reciprocal; docs/readings.md says why.
dataset: dna
split: {train: 0.8, stratify: true, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  search: coarse-to-fine
  beyond: 4
multiclass: chain
node_sweeps:
  - {from: 25, to: 2265, step: 35}
  - {from: 12, to: 1100, step: 17}
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse:
    bias: free
    fixed: {log2_lambda: -6}
    grid: &papers-protocol {tune_by: lssvm-loo, search: full, realizations: 3}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -6}, grid: *papers-protocol}
  kmp-loo: {fixed: {log2_lambda: -6}, grid: *papers-protocol}
  kmp-loowb: {fixed: {log2_lambda: -6}, grid: *papers-protocol}
  spsvm: {fixed: {log2_lambda: -6, log2_C: 2}, grid: false}
  fs-lssvm: {fixed: {log2_lambda: -6, log2_C: 8}, grid: false}
  l0-lssvm: {fixed: {log2_lambda: -6, log2_C: 8}, grid: false}
  p-lssvm: {fixed: {log2_lambda: -6, log2_C: 3}, grid: false}
  svm-ovr: {}
  svm-ovo: {}
claims_about: this-table
claims:
  - claim: The KMP methods are more accurate than spSVM, FS-LSSVM, L0 LS-SVM and the one-vs-one SVM
    kind: leads
    method: &kmp [kmp-sse, kmp-loo, kmp-loowb]
    against: [spsvm, fs-lssvm, l0-lssvm, svm-ovo]
    headline: The KMP methods are the most accurate
  - {claim: P-LSSVM and the one-vs-rest SVM match the KMP methods, kind: similar, method: *kmp, against: [p-lssvm, svm-ovr]}
  - {claim: KMP-SSE peaks at 2195 + 1066 vectors, kind: peak, method: kmp-sse, pair: [2195, 1066]}
  - {claim: KMP-LOO peaks at 2230 + 1100 vectors, kind: peak, method: kmp-loo, pair: [2230, 1100]}
  - {claim: KMP-LOOwb peaks at 2265 + 1083 vectors, kind: peak, method: kmp-loowb, pair: [2265, 1083]}
  - {claim: spSVM peaks at 1740 + 726 vectors, kind: peak, method: spsvm, pair: [1740, 726]}
  - {claim: FS-LSSVM peaks at 2230 + 1100 vectors, kind: peak, method: fs-lssvm, pair: [2230, 1100]}
  - {claim: L0 LS-SVM peaks at 2265 + 1032 prototypes, kind: peak, method: l0-lssvm, pair: [2265, 1032]}
  - {claim: P-LSSVM peaks at 2160 + 913 vectors, kind: peak, method: p-lssvm, pair: [2160, 913]}
  - {claim: KMP's best λ is 2^-6, kind: optimum, method: kmp-sse}
  # These four have no grid, which would take many hours. The report says how many.
  - {claim: "spSVM's best (λ, C) is (2^-6, 2^2)", kind: optimum, method: spsvm}
  - {claim: "FS-LSSVM's best (λ, C) is (2^-6, 2^8)", kind: optimum, method: fs-lssvm, printed: {log2_C: -8}}
  - {claim: "L0 LS-SVM's best (λ, C) is (2^-6, 2^8)", kind: optimum, method: l0-lssvm}
  - {claim: "P-LSSVM's best (λ, C) is (2^-6, 2^3)", kind: optimum, method: p-lssvm, printed: {log2_C: -3}}
