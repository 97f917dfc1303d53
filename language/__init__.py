"""Reading requests and periods; Japanese and English wording."""
