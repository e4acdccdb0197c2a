"""Comparing training sets on the pipelines of the augmentation paper."""
