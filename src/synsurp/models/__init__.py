"""One language model, of which every architecture is a setting."""
