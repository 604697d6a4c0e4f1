"""What people add to lineage: meaning, owners, tags, renames and links."""
