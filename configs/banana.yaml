name: banana
source: the KMP paper
figures: [4]
description: Accuracy against the number of vectors on Banana, from 400 training rows.
readings:
  - >-
    The paper prints C = 2^-8 for P-LSSVM.
    We take the reciprocal; docs/readings.md says why.
dataset: banana
split: {train: 400, realizations: 20, seed: 0, scheme: rows}
grid:
  log2_lambda: {from: -10, to: 10}
  log2_C: {from: -10, to: 10}
  search: coarse-to-fine
  beyond: 4
sweep: {from: 1, to: 400}
methods:  # `fixed` holds the paper's values; docs/readings.md explains the sign of log2_C
  kmp-sse:
    bias: free
    fixed: {log2_lambda: -1}
    grid: &papers-protocol {tune_by: [lssvm-loo, path-loo], search: full, realizations: 5}
  kmp-sse-nobias: {method: kmp-sse, reading_of: kmp-sse, fixed: {log2_lambda: -1}, grid: *papers-protocol}
  kmp-loo: {fixed: {log2_lambda: -1}, grid: *papers-protocol}
  kmp-loowb: {fixed: {log2_lambda: -1}, grid: *papers-protocol}
  spsvm: {fixed: {log2_lambda: 1, log2_C: 6}, grid: {search: full, realizations: 5, vectors: 100}}
  p-lssvm: {fixed: {log2_lambda: 1, log2_C: 8}, grid: {search: full, realizations: 20, vectors: 100}}
  fs-lssvm: {}
  l0-lssvm: {}
  svm: {}
  lssvm: {}
claims_about: this-table
claim_repeats: 10  # Claims on fixed values get 200 realisations, and the figures keep the paper's 20.
claims:
  - &reaches
    claim: KMP-SSE reaches 0.8933 with 8 vectors
    kind: accuracy
    method: kmp-sse
    size: 8
    paper: 0.8933
    paper_realizations: 20
    tried: [{log2_lambda: -2}, {log2_lambda: 0}, {log2_lambda: 2}, {size: 32}]
    headline: The KMP methods reach 0.892 to 0.893 with only 8 to 11 vectors
  - <<: *reaches
    claim: KMP-LOOwb reaches 0.8925 with 9 vectors
    method: kmp-loowb
    size: 9
    paper: 0.8925
    tried: [{bias: free}, {log2_lambda: -2}, {log2_lambda: 0}, {log2_lambda: 2}, {size: 36}]
  - <<: *reaches
    claim: KMP-LOO reaches 0.8916 with 11 vectors
    method: kmp-loo
    size: 11
    paper: 0.8916
    tried: [{bias: free}, {log2_lambda: -2}, {log2_lambda: 0}, {log2_lambda: 2}, {size: 44}]
  - {claim: spSVM reaches 0.8923 with 23 vectors, kind: accuracy, method: spsvm, size: 23, paper: 0.8923, paper_realizations: 20}
  - {claim: KMP-SSE's best accuracy is 0.8933, kind: accuracy, method: kmp-sse, paper: 0.8933, paper_realizations: 20}
  - claim: At their best, the KMP methods are comparable to the other sparse methods
    kind: similar
    method: [kmp-sse, kmp-loo, kmp-loowb]
    against: [spsvm, p-lssvm, fs-lssvm, l0-lssvm]
  - {claim: KMP-SSE peaks at 4 vectors, kind: peak, method: kmp-sse, paper: 4, tried: &widths [{log2_lambda: -2}, {log2_lambda: 0}]}
  - {claim: KMP-LOO peaks at 24 vectors, kind: peak, method: kmp-loo, paper: 24, tried: &changes [{bias: free}, {log2_lambda: -2}, {log2_lambda: 0}]}
  - {claim: KMP-LOOwb peaks at 8 vectors, kind: peak, method: kmp-loowb, paper: 8, tried: *changes}
  - {claim: spSVM peaks at 23 vectors, kind: peak, method: spsvm, paper: 23}
  - {claim: KMP-SSE loses accuracy after about 10 vectors, kind: falls, method: kmp-sse, size: 10, sizes: &later {from: 11, to: 60}, tried: *widths}
  - {claim: KMP-LOO loses accuracy after about 10 vectors, kind: falls, method: kmp-loo, size: 10, sizes: *later, tried: *changes}
  - {claim: KMP-LOOwb loses accuracy after about 10 vectors, kind: falls, method: kmp-loowb, size: 10, sizes: *later, tried: *changes}
  - &sparser
    claim: KMP-SSE reaches spSVM's best accuracy with fewer vectors
    kind: sparser
    method: kmp-sse
    against: spsvm
    tried: *widths
  - {<<: *sparser, claim: KMP-LOO reaches spSVM's best accuracy with fewer vectors, method: kmp-loo, tried: *changes}
  - {<<: *sparser, claim: KMP-LOOwb reaches spSVM's best accuracy with fewer vectors, method: kmp-loowb, tried: *changes}
  - &stops
    claim: KMP-SSE stops at about 61 vectors
    kind: size
    method: kmp-sse
    paper: 61
    circular: true
    tried: [{threshold: 1.0e-6}, {threshold: 1.0e-8}, {threshold: 1.0e-10}, {threshold: 1.0e-12}]
    remark: We chose our threshold to give the paper's size.
  - {<<: *stops, claim: KMP-LOO stops at about 63 vectors, method: kmp-loo, paper: 63}
  - {<<: *stops, claim: KMP-LOOwb stops at about 61 vectors, method: kmp-loowb, paper: 61}
  - {<<: *stops, claim: P-LSSVM stops at about 111 vectors, method: p-lssvm, paper: 111, tried: [{threshold: 1}, {threshold: 0.01}, {threshold: 0.001}]}
  - {claim: KMP's best λ is 2^-1, kind: optimum, method: kmp-sse}
  - {claim: "spSVM's best (λ, C) is (2^1, 2^6)", kind: optimum, method: spsvm, size: 23}
  - {claim: "P-LSSVM's best (λ, C) is (2^1, 2^8)", kind: optimum, method: p-lssvm, printed: {log2_C: -8}}
