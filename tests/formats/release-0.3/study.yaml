description: A study of a bundled set, a table and a folder of recordings.
datasets: [iris, {path: train.csv, called: patients}, {path: moves, window: 8, class_from: folder}]
split: {folds: 2}
sweep: [2, 4]
choose_size: true
methods:
  kmp-sse: {fixed: {log2_lambda: -1}}
  kmp-loo: {fixed: {log2_lambda: -1}}
  fussy: {method: "fussy:METHOD"}
