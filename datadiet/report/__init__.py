"""The threshold study, and the page that shows it with the gate's result and the marts."""
