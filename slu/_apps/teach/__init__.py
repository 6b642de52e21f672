"""The folder in which commands are taught by voice, from a terminal or from the console."""
