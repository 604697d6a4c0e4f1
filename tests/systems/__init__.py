"""Tests against real outside systems, which they fetch and start. `make test-systems` runs them."""
