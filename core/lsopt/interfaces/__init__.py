"""What a plugin author reads: one base class for each kind of plugin."""
