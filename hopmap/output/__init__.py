"""What a result becomes outside Python: tables, a picture and a saved file."""
