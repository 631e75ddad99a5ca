name: dna
description: >-
  Figure 8 of the KMP paper: a chain of two binary nodes, at all 65 × 65 pairs of sizes. To save time, the sparse
  methods run at the paper's values only, and the two SVMs are tuned on a sample of one training set.
dataset: dna
split: {train: 0.8, stratify: true, realizations: 20, seed: 0}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  realizations: 1
  rows: 1200
node_sweeps:
  - {from: 25, to: 2265, step: 35}
  - {from: 12, to: 1100, step: 17}
methods:
  kmp-sse: {fixed: {log2_lambda: -6}, grid: false}
  kmp-loo: {fixed: {log2_lambda: -6}, grid: false}
  kmp-loowb: {fixed: {log2_lambda: -6}, grid: false}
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
  - {claim: KMP-SSE peaks at 2195 + 1066 vectors, kind: peak, method: kmp-sse, paper: 3261}
  - {claim: KMP-LOO peaks at 2230 + 1100 vectors, kind: peak, method: kmp-loo, paper: 3330}
  - {claim: KMP-LOOwb peaks at 2265 + 1083 vectors, kind: peak, method: kmp-loowb, paper: 3348}
  - {claim: spSVM peaks at 1740 + 726 vectors, kind: peak, method: spsvm, paper: 2466}
  - {claim: FS-LSSVM peaks at 2230 + 1100 vectors, kind: peak, method: fs-lssvm, paper: 3330}
  - {claim: L0 LS-SVM peaks at 2265 + 1032 prototypes, kind: peak, method: l0-lssvm, paper: 3297}
  - {claim: P-LSSVM peaks at 2160 + 913 vectors, kind: peak, method: p-lssvm, paper: 3073}
