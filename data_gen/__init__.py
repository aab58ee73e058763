"""Streams: schema, generators, drift composition and file readers."""
