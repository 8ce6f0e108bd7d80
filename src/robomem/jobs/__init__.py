"""The resumable pool of worker processes."""
