"""From vectors to communities: neighbours, UMAP, the HDBSCAN tree and its cuts."""
