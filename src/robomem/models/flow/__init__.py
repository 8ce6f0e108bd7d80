"""The learned executor, trained by flow matching."""
