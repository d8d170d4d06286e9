"""Playing a plan: Ray, the actor pool, shards and progress."""
