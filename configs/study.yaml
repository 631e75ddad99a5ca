name: study
description: >-
  Two kinds of KMP against random kernel columns, an SVM and a random forest, on eleven sets that need no download.
  The large sets train on 500 rows and the grids are coarse, so that it takes minutes. Splice is left out, since DNA
  holds the same sequences.
datasets:
  - {name: banana, split: &sample {train: 500, stratify: true, realizations: 5}}
  - {name: image, split: *sample}
  - {name: adult, split: *sample}
  - {name: dna, split: *sample}
  - {name: checkerboard, split: *sample}
  - {name: digits, split: *sample}
  - {name: leukemia, scale: standard}
  - {name: planted, scale: standard}
  - iris
  - wine
  - breast_cancer
split: {folds: 5}
metrics: [accuracy, balanced_accuracy]
choose_size: true
sweep: [5, 10, 20, 40, 80]
grid:
  log2_lambda: {from: -15, to: 3, step: 2}
  log2_C: {from: -2, to: 10, step: 4}
methods:
  kmp-sse: {bias: free, multiclass: shared}
  kmp-loo: {multiclass: shared}
  nystroem: {multiclass: shared}
  svm-ovo: {}
  random forest: {method: "sklearn.ensemble:RandomForestClassifier"}
