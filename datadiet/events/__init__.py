"""Events through the allow-list: what is kept for ever, hashed or generalized."""
