"""The network's inputs. `catalogue.py` names them all; start there.

A feature is on (start, series), after a first axis of leads or of steps if it has one. Axes along
which it does not vary may have length one.
"""
