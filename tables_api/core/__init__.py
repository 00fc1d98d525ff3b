"""Distributions, tables and multiple testing as plain functions on numpy and scipy."""
