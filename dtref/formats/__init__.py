"""Table files, tree documents and other programs' trees."""
