name: plugin
dataset: banana
split: {train: 60, realizations: 2}
grid: {log2_lambda: [-1, 1], log2_C: [0, 4]}
sweep: [3, 8]
methods:
  position: {method: "released_methods:BY_POSITION", shrink: 0.5, fixed: {log2_lambda: 0, log2_C: 2}}
  keyword: {method: "released_methods:BY_KEYWORD"}
  duck: {method: "released_methods:DUCK"}
  multiclass: {method: "released_methods:MULTICLASS_DUCK"}
  powers: {method: "released_methods:POWERS", fixed: {q: 0.5, log2_rho: -2}, grid: false}
