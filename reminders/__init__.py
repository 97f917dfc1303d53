"""Who is reminded, in what words, and the senders."""
