"""How a model is judged: which rows are held out, what is measured on them, and how sure that is."""
