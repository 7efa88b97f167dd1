"""Hugging Face causal language models: opening one safely, and running it fast."""
