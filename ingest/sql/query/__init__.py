"""One pass over the tree of a query, which gives its columns and what decides its rows."""
