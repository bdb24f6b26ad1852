"""Declaring a study's stages, planning them, and running them so that they can resume."""
