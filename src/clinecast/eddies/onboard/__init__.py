"""The warning and the policy as the buoy runs them: one cast at a time, in a fixed memory."""
