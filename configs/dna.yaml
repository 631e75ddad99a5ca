name: dna
source: the KMP paper
figures: [8]
description: Three classes in a chain of two nodes, which share one λ, at all 65 × 65 pairs of sizes.
readings:
  - >-
    The paper prints C = 2^-8 for FS-LSSVM and 2^-3 for P-LSSVM.
    We take the reciprocal, by analogy with the other data sets; docs/readings.md has the evidence.
dataset: dna
split: {train: 0.8, stratify: true, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  search: coarse-to-fine
  beyond: 4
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
claims:
  - claim: The KMP methods are more accurate than spSVM, FS-LSSVM, L0 LS-SVM and the one-vs-one SVM
    kind: leads
    method: &kmp [kmp-sse, kmp-loo, kmp-loowb]
    against: [spsvm, fs-lssvm, l0-lssvm, svm-ovo]
  - {claim: P-LSSVM and the one-vs-rest SVM match the KMP methods, kind: similar, method: *kmp, against: [p-lssvm, svm-ovr]}
  - {claim: KMP-SSE peaks at 2195 vectors in node 1, kind: peak, method: kmp-sse, node: 1, paper: 2195}
  - {claim: KMP-SSE peaks at 1066 vectors in node 2, kind: peak, method: kmp-sse, node: 2, paper: 1066}
  - {claim: KMP-LOO peaks at 2230 vectors in node 1, kind: peak, method: kmp-loo, node: 1, paper: 2230}
  - {claim: KMP-LOO peaks at 1100 vectors in node 2, kind: peak, method: kmp-loo, node: 2, paper: 1100}
  - {claim: KMP-LOOwb peaks at 2265 vectors in node 1, kind: peak, method: kmp-loowb, node: 1, paper: 2265}
  - {claim: KMP-LOOwb peaks at 1083 vectors in node 2, kind: peak, method: kmp-loowb, node: 2, paper: 1083}
  - {claim: spSVM peaks at 1740 vectors in node 1, kind: peak, method: spsvm, node: 1, paper: 1740}
  - {claim: spSVM peaks at 726 vectors in node 2, kind: peak, method: spsvm, node: 2, paper: 726}
  - {claim: FS-LSSVM peaks at 2230 vectors in node 1, kind: peak, method: fs-lssvm, node: 1, paper: 2230}
  - {claim: FS-LSSVM peaks at 1100 vectors in node 2, kind: peak, method: fs-lssvm, node: 2, paper: 1100}
  - {claim: L0 LS-SVM peaks at 2265 prototypes in node 1, kind: peak, method: l0-lssvm, node: 1, paper: 2265}
  - {claim: L0 LS-SVM peaks at 1032 prototypes in node 2, kind: peak, method: l0-lssvm, node: 2, paper: 1032}
  - {claim: P-LSSVM peaks at 2160 vectors in node 1, kind: peak, method: p-lssvm, node: 1, paper: 2160}
  - {claim: P-LSSVM peaks at 913 vectors in node 2, kind: peak, method: p-lssvm, node: 2, paper: 913}
  - {claim: KMP's best λ is 2^-6, kind: optimum, method: kmp-sse}
