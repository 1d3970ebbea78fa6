"""Every US patent of a date, from a crawler that learns the site's templates."""
