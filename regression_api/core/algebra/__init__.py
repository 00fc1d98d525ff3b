"""Linear algebra that keeps its digits: weighted rows, centring and scaling, decompositions and rank."""
