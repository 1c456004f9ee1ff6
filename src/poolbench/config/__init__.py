"""The config: its typed definition, its loading, and its expansion into cells."""
