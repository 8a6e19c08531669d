"""One module for each subcommand. Heavy imports stay inside the command, so help is quick."""
