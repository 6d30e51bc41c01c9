"""The bundled cast, one TOML file each."""
