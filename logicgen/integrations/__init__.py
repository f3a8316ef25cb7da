"""Adapters for other people's trainers. Nothing else in logicgen imports them."""
