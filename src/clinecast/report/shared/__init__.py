"""The page, and the parts that the reports of several commands hold."""
