"""Asks a judge and reads its replies. Nothing here touches the store."""
