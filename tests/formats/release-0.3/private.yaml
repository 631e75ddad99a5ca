description: Two files that share patients, with a wild salary, a linear method and a method that fails.
dataset: {path: train.csv, test: test.csv, scale: none}
sweep: [2, 4]
grid: {log2_lambda: [-2, 0]}
methods:
  kmp-sse: {}
  linear: {method: lq-lssvm, fixed: {q: 0.5, log2_rho: -2, log2_C: 0}, grid: null}
  fussy: {method: "fussy:METHOD"}
claims:
  - {claim: Four vectors are enough, kind: accuracy, method: kmp-sse, size: 4, paper: 0.7}
