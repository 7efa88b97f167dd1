"""The demo's data: a small grammar, and readers who follow its surprisal."""
