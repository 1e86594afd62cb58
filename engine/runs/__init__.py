"""Runs: their record, store, queue, worker and export format."""
