"""Text tables, workbooks and DataFrames, as people and programs save them."""
