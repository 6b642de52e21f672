"""Reading examples from manifests, tables, folders and event logs."""
