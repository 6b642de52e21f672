"""The page on which commands are taught, tried and corrected, and the routes behind it."""
