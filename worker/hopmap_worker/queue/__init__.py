"""How a job gets from its submission to a free slot."""
