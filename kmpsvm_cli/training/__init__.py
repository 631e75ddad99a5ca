"""From a table to a kmp-compact model. `fit`, the estimators and `run` all go through `table_fit.fit_table`."""
