"""Accounts, groups and the chat identities linked to them."""
