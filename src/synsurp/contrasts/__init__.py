"""Factorial experiments: items by conditions by regions."""
