"""What the numerical code of both APIs shares, below HTTP: the error it raises, its checks, and its deadline."""
