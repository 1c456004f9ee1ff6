"""Fetches public data: from BOLD, and ENCODE's ChIP-seq sets."""
