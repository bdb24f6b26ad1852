"""The explorer, a page on which to browse the communities. Its scripts are in `assets`."""
