"""The experiments: each a spec, the questions it asks and a pure score."""
