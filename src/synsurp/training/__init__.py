"""Prepared corpora, the training loop and its checkpoints."""
