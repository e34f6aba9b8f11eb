"""Skills, tools and knowledge bases: their use, quality and value."""
