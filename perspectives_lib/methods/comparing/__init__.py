"""`compare`: which model suits some annotations."""
