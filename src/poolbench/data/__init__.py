"""From files or a simulator to a split, encoded and audited data set."""
