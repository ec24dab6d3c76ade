"""Whether what is declared is connected: settings to their effects, calls to signatures, imports to names."""
