name: family
description: >-
  The whole family of sparse LS-SVMs at equal total size, on the bundled sets. All classes share the vectors, and every
  method is tuned for each size by the same folds. The large sets train on 300 rows, so that it takes minutes. Splice is
  left out, since DNA holds the same sequences.
datasets:
  - {name: banana, split: &sample {train: 300, stratify: true, realizations: 3}}
  - {name: image, split: *sample}
  - {name: adult, split: *sample}
  - {name: checkerboard, split: *sample}
  - {name: dna, split: *sample}
  - {name: digits, split: *sample}
  - breast_cancer
  - iris
  - wine
  # data/README.md gives the rule that chose these.
  - australian
  - bands
  - heart
  - ionosphere
  - mammographic
  - sonar
  - vehicle
  - wisconsin
split: {folds: 3}
sweep: [4, 8, 16, 32]
grid:
  log2_lambda: {from: -13, to: 5, step: 2}
  log2_C: {from: -2, to: 14, step: 4}
  beyond: 4
methods:
  kmp-swap: {}
  kmp-sse: {bias: free}
  kmp-loo: {}
  kmp-loowb: {}
  kmp-dual: {}
  spsvm: {}
  p-lssvm: {}
  fs-lssvm: {}
  l0-lssvm: {}
  fvs-lssvm: {}
  fsa-lssvm: {}
  pruned by weight: {method: pruned-lssvm, criterion: weight}
  pruned by error: {method: pruned-lssvm, criterion: error}
  pruned by dual: {method: pruned-lssvm, criterion: dual}
  nystroem: {}
