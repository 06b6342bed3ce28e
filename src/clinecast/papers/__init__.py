"""The two papers' published designs and their rivals, loaded only when named."""
