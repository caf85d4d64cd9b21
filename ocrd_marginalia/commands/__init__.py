"""The subcommands of `marginalia`. Frameworks are imported inside them, so that `--help` is quick."""
