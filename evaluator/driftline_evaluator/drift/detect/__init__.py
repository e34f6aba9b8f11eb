"""Sequential change detection on sums. Nothing here touches the store."""
