"""What the user sees while the workflow runs."""
