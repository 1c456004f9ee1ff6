"""From predictions to metrics, and from runs to tables."""
