name: smoke-planted
description: A reduced planted experiment, to check that everything runs.
dataset: {name: planted, scale: standard}
split: {train: 40, stratify: true, realizations: 2, seed: 0, scheme: rows}
grid: {q: [0.5], log2_rho: [0, 8], log2_C: [-2, 0]}
methods:
  lq-lssvm: {fixed: {q: 0.5, log2_rho: 4, log2_C: 0}, vary: {q: [0.25, 0.75], log2_rho: [0, 6, 12]}}
  lq-svm: {}
  l1-svm: {}
  linear-lssvm: {}
  linear-svm: {}
