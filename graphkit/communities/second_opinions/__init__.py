"""Other packages' methods, whose communities are stored beside graphkit's own."""
