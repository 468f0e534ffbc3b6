"""Studies larger than memory: stored feature tables, and jobs on many files."""
