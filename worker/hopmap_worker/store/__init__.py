"""The only truth about jobs: their records and files, and the protocol that changes them."""
