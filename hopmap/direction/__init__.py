"""Who lists whom, from a kNN graph whose edges have lost their direction."""
