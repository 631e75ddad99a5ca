name: adult
description: >-
  Figure 7 of the KMP paper. To save time, tuning uses a sample of each training set, and FS-LSSVM and L0 LS-SVM are
  fitted at fewer sizes.
dataset: adult
split: {train: 6000, realizations: 20, seed: 0}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  realizations: 2
  rows: 2000
sweep: {from: 1, to: 400}
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse: {fixed: {log2_lambda: -6}}
  kmp-loo: {fixed: {log2_lambda: -6}}
  kmp-loowb: {fixed: {log2_lambda: -6}}
  spsvm: {fixed: {log2_lambda: -6, log2_C: 2}, grid: {realizations: 1}}
  p-lssvm: {fixed: {log2_lambda: -6, log2_C: 1}}
  fs-lssvm:
    sweep: &thinned [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 18, 20, 23, 26, 30, 35, 40, 45, 50, 60, 70, 80,
                     90, 100, 125, 150, 175, 200, 225, 250, 275, 300, 325, 350, 375, 400]
  l0-lssvm: {sweep: *thinned, grid: {realizations: 1}}
  svm: {grid: {realizations: 1}}
  lssvm: {}
claims:
  - claim: The KMP methods lead from 1 to 13 vectors
    kind: leads
    method: [kmp-sse, kmp-loo, kmp-loowb]
    against: [spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 1, to: 13}
  - claim: KMP-SSE leads from 14 to 45 vectors
    kind: leads
    method: kmp-sse
    against: &others [kmp-loo, kmp-loowb, spsvm, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 14, to: 45}
  - claim: spSVM leads above 45 vectors
    kind: leads
    method: spsvm
    against: [kmp-sse, kmp-loo, kmp-loowb, p-lssvm, fs-lssvm, l0-lssvm]
    sizes: {from: 46, to: 400}
  - claim: KMP-SSE is the least accurate above 200 vectors
    kind: leads
    method: *others
    against: [kmp-sse]
    sizes: {from: 201, to: 400}
  - claim: Below 100 vectors, both LOO methods are like FS-LSSVM, L0 LS-SVM and P-LSSVM
    kind: similar
    method: [kmp-loo, kmp-loowb]
    against: [fs-lssvm, l0-lssvm, p-lssvm]
    sizes: {from: 1, to: 99}
  - {claim: KMP takes time in proportion to vectors × rows² and memory to rows², kind: benchmark}
