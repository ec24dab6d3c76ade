"""One file a rule, with its page of examples beside it."""
