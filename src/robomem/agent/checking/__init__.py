"""What `robomem.check` does to a part."""
