"""A run against a service that lists patents and serves a page for each."""
