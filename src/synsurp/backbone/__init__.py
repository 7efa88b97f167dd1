"""A syntactic model that takes its knowledge of words from a frozen pretrained one."""
