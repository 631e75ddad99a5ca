name: smoke-checkerboard
description: A reduced checkerboard experiment, to check that everything runs.
dataset: checkerboard
split: {train: 400, realizations: 2, seed: 0, scheme: rows}
sweep: [10, 30, 50]
regions: [50]
methods:
  lssvm: {fixed: {log2_lambda: 6, log2_C: 3}}
  svm: {fixed: {log2_lambda: 3, log2_C: 10}}
  kmp-sse: {bias: free, fixed: {log2_lambda: 6}}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: 6}}
  kmp-loo: {fixed: {log2_lambda: 6}}
  kmp-loowb: {fixed: {log2_lambda: 6}}
