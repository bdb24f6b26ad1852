"""Political leaning: where accounts stand among named anchors."""
