"""The commands that workflow rules run: one module a rule, files in and files out."""
