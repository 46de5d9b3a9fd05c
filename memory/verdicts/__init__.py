"""Verdicts that are kept: so that a check resumes, and so that a finding shows what newer papers say of it."""
