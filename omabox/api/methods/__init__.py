"""The methods that follow from the actions' declarations. `python -m tools.generate` writes these modules."""
