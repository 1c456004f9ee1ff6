"""The one HTML file that holds the answer."""
