"""Tables of scores for papers and spreadsheets."""
