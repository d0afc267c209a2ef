kuntur up
