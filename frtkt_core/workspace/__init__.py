"""A user's files and settings as one value, and the project file that holds them."""
