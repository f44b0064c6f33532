"""The models, a file each. Fitting gives a value that predicts any log by its names."""
