"""Success against a dial or a memory's capacity: the points, the figure and the page."""
