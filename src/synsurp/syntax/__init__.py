"""Trees and the transition systems that build them."""
