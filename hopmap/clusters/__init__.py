"""Groups that valleys of density part."""
