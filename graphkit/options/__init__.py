"""Every command's options. Their defaults and help serve Python, the command line and study.toml.

The command line imports this package before it parses, so it imports nothing slow.
"""
