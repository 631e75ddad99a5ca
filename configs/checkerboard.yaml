name: checkerboard
description: >-
  Figures 1 to 3 of the KMP paper, at its settings. Each realisation is a fresh sample of 1,000 points, not Ho and
  Kleinberg's, and is scored on all 40,000 points of the board. The regions are the first sample's.
readings:
  - >-
    The paper prints C = 2^-10 for the SVM and 2^-3 for the LS-SVM. We take the reciprocals, as at 2^-10 the SVM
    predicts one class; docs/readings.md has the evidence.
dataset: checkerboard
split: {realizations: 20, seed: 0}
sweep: {from: 1, to: 100}
regions: [50, 60]
methods:
  lssvm: {fixed: {log2_lambda: 6, log2_C: 3}}
  svm: {fixed: {log2_lambda: 3, log2_C: 10}}
  kmp-sse: {fixed: {log2_lambda: 6}}
  kmp-loo: {fixed: {log2_lambda: 6}}
  kmp-loowb: {fixed: {log2_lambda: 6}}
claims:
  - {claim: KMP-LOO beats KMP-SSE at 50 and 60 vectors, kind: leads, method: kmp-loo, against: [kmp-sse], sizes: [50, 60], every_size: true, tried: &widths [{log2_lambda: 5}, {log2_lambda: 7}]}
  - {claim: KMP-LOO beats KMP-LOOwb at 50 and 60 vectors, kind: leads, method: kmp-loo, against: [kmp-loowb], sizes: [50, 60], every_size: true, tried: *widths}
  - {claim: The SVM keeps 70 vectors, kind: size, method: svm, paper: 70, paper_realizations: 1}
