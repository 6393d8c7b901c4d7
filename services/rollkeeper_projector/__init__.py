"""The projector: folds the log into the read models, and narrates it into the feeds."""
