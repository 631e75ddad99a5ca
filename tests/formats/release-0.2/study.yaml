description: A study that cannot rank its set of three classes, since a chain has no AUC.
datasets: [two.csv, few.csv, three.csv]
metrics: [auc]
split: {folds: 2}
grid: {log2_lambda: [-2, 0], log2_C: [0, 4]}
sweep: [2, 4]
choose_size: true
methods:
  kmp-sse: {}
  kmp-loo: {}
  lssvm: {}
claims:
  - {claim: KMP is as good as the full model, kind: similar, method: kmp-sse, against: lssvm}
  - {claim: A mistyped method, kind: accuracy, method: kmp-see, paper: 0.7}
