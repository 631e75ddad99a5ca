name: planted
source: the Lq-norm paper
description: >-
  Feature selection on synthetic data: the label depends on the 5 features named true_*, and 495 more are noise.
  Scaling, tuning and selection see each training set only.
dataset: {name: planted, scale: standard}
split: {train: 80, stratify: true, realizations: 20, seed: 0, scheme: rows}
grid:
  q: [0.25, 0.5, 0.75]
  log2_rho: {from: 0, to: 12, step: 2}
  log2_C: {from: -6, to: 6, step: 2}
  beyond: 4
methods:
  lq-lssvm:
    fixed: {q: 0.5, log2_rho: 4, log2_C: 0}
    grid: {log2_C: [-4, 0, 4]}
    vary: {q: [0.25, 0.5, 0.75], log2_rho: {from: 0, to: 16}}
  lq-svm: {fixed: {q: 0.5, log2_C: 0}, vary: {log2_C: {from: -6, to: 2}}}
  l1-svm: {fixed: {log2_C: 0}, vary: {log2_C: {from: -6, to: 2}}}
  linear-lssvm: {}
  linear-svm: {}
claims:  # the Lq-norm paper's own summary of itself
  - {claim: "(i) It selects features when rows are few, which we read as keeping at most a tenth", kind: selects, method: lq-lssvm, setting: tuned, size: 50, headline: &few It keeps few features and classifies well}
  - {claim: (ii) Its parameters adjust the number of features, kind: adjusts, method: lq-lssvm, parameter: log2_rho}
  - claim: (iv) It classifies well, which we read as at most a point behind each comparator
    kind: leads
    method: lq-lssvm
    against: [lq-svm, l1-svm, linear-lssvm, linear-svm]
    setting: tuned
    tolerance: -0.01
    headline: *few
  - claim: (iv) It selects well, which we read as keeping fewer features than the sparse comparators
    kind: sparser
    method: lq-lssvm
    against: [lq-svm, l1-svm]
    setting: tuned
