"""From a cohort's files to promoter windows, and from their scores to a data set."""
