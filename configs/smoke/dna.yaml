name: smoke-dna
description: A reduced dna experiment, to check that everything runs.
dataset: dna
split: {train: 0.1, stratify: true, realizations: 2, seed: 0, scheme: rows}
grid: {log2_lambda: [-8, -6], log2_C: [0, 4], realizations: 1}
multiclass: chain
node_sweeps:
  - {from: 25, to: 130, step: 35}
  - {from: 12, to: 63, step: 17}
methods:
  kmp-sse: {bias: free, fixed: {log2_lambda: -6}, grid: false}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -6}, grid: false}
  kmp-loo: {fixed: {log2_lambda: -6}, grid: false}
  kmp-loowb: {fixed: {log2_lambda: -6}, grid: false}
  spsvm: {fixed: {log2_lambda: -6, log2_C: 2}, grid: false}
  fs-lssvm: {fixed: {log2_lambda: -6, log2_C: 8}, grid: false}
  l0-lssvm: {fixed: {log2_lambda: -6, log2_C: 8}, grid: false}
  p-lssvm: {fixed: {log2_lambda: -6, log2_C: 3}, grid: false}
  svm-ovr: {}
  svm-ovo: {}
