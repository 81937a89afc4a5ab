"""The workspace file, and what one person sees of the workspace."""
