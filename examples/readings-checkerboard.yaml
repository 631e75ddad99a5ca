name: readings-checkerboard
description: The evidence on the checkerboard for docs/readings.md.
dataset: checkerboard
split: {realizations: 20}
sweep: [50, 60]
methods:
  C as printed: {method: svm, fixed: {log2_lambda: 3, log2_C: -10}}
  C inverted: {method: svm, fixed: {log2_lambda: 3, log2_C: 10}}
  kmp-sse: {fixed: {log2_lambda: 6}}
  kmp-sse with a bias: {method: kmp-sse, bias: free, fixed: {log2_lambda: 6}}
