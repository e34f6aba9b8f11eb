"""From finished tasks to stored verdicts: the sample, the budget, the queue and the loop."""
