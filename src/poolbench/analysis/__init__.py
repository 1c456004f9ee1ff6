"""From predictions to metrics, and from runs to tables and a verdict.

Modules here write `scipy.stats` in full: it then loads on first use, which spares other jobs 0.5 s.
"""
