"""From cells to typed columns: the one place that decides the header, the label and each column's type."""
