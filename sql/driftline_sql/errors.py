class StoreError(Exception):
    """The store cannot be opened, or refused a statement."""
