"""A local judge for solutions to the exercises."""
