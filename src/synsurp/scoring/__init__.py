"""Tables of words, parses and test scores from a trained model."""
