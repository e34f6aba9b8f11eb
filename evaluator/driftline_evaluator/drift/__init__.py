"""Sequential change detection, causes and alerts."""
