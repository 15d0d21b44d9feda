"""Questions to the history: what was done, why a file is as it is, and whether an error was met before."""
