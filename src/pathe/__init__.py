"""Knowledge-graph completion with no parameter per entity."""
