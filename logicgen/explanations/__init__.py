"""Searches and certificates, told in the words of a dataset."""
