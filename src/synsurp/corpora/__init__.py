"""Readers of treebanks, reading times and stimuli."""
