"""From predictions to scores, legs, plots and reports."""
