"""Ready-made, editable pipelines: the four papers and our own."""
