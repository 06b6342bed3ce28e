"""From the loss between nodes to a plan: depths, routes and a relay."""
