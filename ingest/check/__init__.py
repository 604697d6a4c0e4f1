"""The pull-request check: what a work tree changes against a git ref, and what that would break."""
