"""Word-synchronous beam search over shared stack nodes."""
