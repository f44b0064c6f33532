"""Which quizzes, classes and children a teacher's mark books are of.

The reader finds the marks in each file. What is decided here is what no single file shows: that one
corrects another, that two are of different classes, that two spellings are one child, or that an
empty cell is a question that was left blank.
"""
