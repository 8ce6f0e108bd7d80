"""Letting a vision-language model propose a task's plan."""
