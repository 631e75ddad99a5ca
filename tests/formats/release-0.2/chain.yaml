description: A chain on a file with a few copied rows.
dataset: {path: three.csv}
split: {train: 40, realizations: 3}
grid: {log2_lambda: [-2, 0], log2_C: [0, 4]}
node_sweeps: [[2, 4], [1, 3]]
methods:
  kmp-sse: {fixed: {log2_lambda: -1}}
  lssvm: {}
claims:
  - {claim: A few vectors are enough, kind: accuracy, method: kmp-sse, paper: 0.7}
  - {claim: KMP is as good as the full model, kind: similar, method: kmp-sse, against: lssvm}
  - {claim: A mistyped method, kind: accuracy, method: kmp-see, paper: 0.7}
