"""The verbs, one a module. The package root exports them."""
