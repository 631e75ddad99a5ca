name: readings-banana
description: The evidence on Banana for docs/readings.md.
dataset: banana
split: {train: 400, realizations: 20, scheme: rows}
grid: {realizations: each}
sweep: {from: 1, to: 100}
methods:
  kmp-sse: {fixed: {log2_lambda: -1}, grid: false, vary: {log2_lambda: {from: -3, to: 2}}}
  tuned by its path: {method: kmp-loo, tune_by: path-loo}
  C as printed: {method: p-lssvm, fixed: {log2_lambda: 1, log2_C: -8}, grid: false}
  C inverted: {method: p-lssvm, fixed: {log2_lambda: 1, log2_C: 8}, grid: false}
