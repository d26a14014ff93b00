"""Self-organising maps and majority-logic receivers (de Deus, de Castro and Portugheis 1999)."""
