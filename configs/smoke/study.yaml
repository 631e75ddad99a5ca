name: smoke-study
description: A reduced study, to check that everything runs.
datasets: [{name: banana, split: {train: 100, realizations: 2}}, wine, breast_cancer]
split: {folds: 2}
metrics: [accuracy, balanced_accuracy]
choose_size: true
sweep: [5, 10]
grid: {log2_lambda: [-5, -1], log2_C: [2, 6]}
methods:
  kmp-sse: {}
  kmp-loo: {}
  nystroem: {}
  svm-ovo: {}
  random forest: {method: "sklearn.ensemble:RandomForestClassifier", n_estimators: 10}
