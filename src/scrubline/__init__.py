"""Find the steps of a surgical recording and ask it questions, on your own computer."""
