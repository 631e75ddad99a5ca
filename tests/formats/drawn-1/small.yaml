name: small
dataset: banana
split: {train: 60, realizations: 2}
sweep: [2, 5]
methods: {kmp-sse: {fixed: {log2_lambda: -1}}}
