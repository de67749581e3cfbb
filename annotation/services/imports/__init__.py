"""Bringing files into a campaign: read and check everything, stage it, then merge it in one transaction."""
