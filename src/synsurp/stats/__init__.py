"""Mixed-effects analyses of both studies, fitted in lme4."""
