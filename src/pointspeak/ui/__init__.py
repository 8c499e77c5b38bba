"""A local page for looking through a collection and correcting its labels."""
