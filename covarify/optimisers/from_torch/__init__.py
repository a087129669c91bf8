"""The reader of PyTorch. Start with `reading`."""
