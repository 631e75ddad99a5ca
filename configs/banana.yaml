name: banana
description: Figure 4 of the KMP paper.
dataset: banana
split: {train: 400, realizations: 20, seed: 0}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  realizations: 5
sweep: {from: 1, to: 400}
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse: {fixed: {log2_lambda: -1}}
  kmp-loo: {fixed: {log2_lambda: -1}}
  kmp-loowb: {fixed: {log2_lambda: -1}}
  spsvm: {fixed: {log2_lambda: 1, log2_C: 6}, grid: {realizations: 2, vectors: 50}}
  p-lssvm: {fixed: {log2_lambda: 1, log2_C: 8}}
  fs-lssvm: {}
  l0-lssvm: {}
  svm: {}
  lssvm: {}
claims:
  - {claim: KMP-SSE reaches 0.8933 with 8 vectors, kind: accuracy, method: kmp-sse, size: 8, paper: 0.8933}
  - {claim: KMP-LOOwb reaches 0.8925 with 9 vectors, kind: accuracy, method: kmp-loowb, size: 9, paper: 0.8925}
  - {claim: KMP-LOO reaches 0.8916 with 11 vectors, kind: accuracy, method: kmp-loo, size: 11, paper: 0.8916}
  - {claim: KMP-SSE's best accuracy is 0.8933, kind: accuracy, method: kmp-sse, paper: 0.8933}
  - {claim: KMP-SSE peaks at 4 vectors, kind: peak, method: kmp-sse, paper: 4}
  - {claim: KMP-LOO peaks at 24 vectors, kind: peak, method: kmp-loo, paper: 24}
  - {claim: KMP-LOOwb peaks at 8 vectors, kind: peak, method: kmp-loowb, paper: 8}
  - {claim: KMP-SSE loses accuracy after about 10 vectors, kind: falls, method: kmp-sse, size: 10, sizes: &later {from: 11, to: 60}}
  - {claim: KMP-LOO loses accuracy after about 10 vectors, kind: falls, method: kmp-loo, size: 10, sizes: *later}
  - {claim: KMP-LOOwb loses accuracy after about 10 vectors, kind: falls, method: kmp-loowb, size: 10, sizes: *later}
  - {claim: KMP-SSE stops at 61 vectors, kind: size, method: kmp-sse, paper: 61}
  - {claim: KMP-LOO stops at 63 vectors, kind: size, method: kmp-loo, paper: 63}
  - {claim: KMP-LOOwb stops at 61 vectors, kind: size, method: kmp-loowb, paper: 61}
  - {claim: P-LSSVM stops at 111 vectors, kind: size, method: p-lssvm, paper: 111}
  - {claim: spSVM reaches 0.8923 with 23 vectors, kind: accuracy, method: spsvm, size: 23, paper: 0.8923}
  - {claim: spSVM peaks at 23 vectors, kind: peak, method: spsvm, paper: 23}
