"""A silver treebank: raw text, and a fast parser that labels it."""
