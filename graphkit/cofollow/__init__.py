"""Co-following: accounts are close when their followers follow the same other accounts."""
