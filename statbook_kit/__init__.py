"""What both APIs need: errors, notes, names and array types, the table `reader`, and `http`."""
