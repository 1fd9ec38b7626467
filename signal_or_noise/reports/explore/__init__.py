"""Findings, groups, changes over time and key drivers, in words."""
