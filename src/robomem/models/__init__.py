"""Networks. Only this package imports torch."""
