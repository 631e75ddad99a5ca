name: smoke-family
description: A reduced study of the family, to check that everything runs.
datasets: [{name: banana, split: {train: 80, realizations: 2}}, wine]
split: {folds: 2}
sweep: [4, 8]
grid: {log2_lambda: [-5, -1], log2_C: [2, 6]}
control: kmp-swap
methods:
  kmp-swap: {}
  kmp-sse: {bias: free}
  kmp-dual: {}
  spsvm: {}
  l0-lssvm: {}
  fvs-lssvm: {}
  fsa-lssvm: {}
  pruned-lssvm: {criterion: dual}
