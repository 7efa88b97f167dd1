"""From shown words to treebank tokens to pieces."""
