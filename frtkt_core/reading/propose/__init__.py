"""All of the guessing: from a table and the user's edits to a plan, with what must be asked."""
