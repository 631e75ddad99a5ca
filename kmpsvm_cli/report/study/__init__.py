"""The page, tables and figures of a study: methods ranked over many data sets."""
