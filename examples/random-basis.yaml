name: random-basis
dataset: banana
split: {train: 400, realizations: 10}
grid: {log2_lambda: [-1, 0, 1], log2_C: [0, 4, 8]}
sweep: [5, 10, 20, 40]
methods:
  random basis: {method: "random_basis:METHOD"}
  kmp-sse: {}
claims:
  - {claim: Greedy picks beat random ones, kind: leads, method: kmp-sse, against: [random basis], sizes: [5, 10]}
