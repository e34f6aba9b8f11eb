"""One module for each page, and one for each large view within a page."""
