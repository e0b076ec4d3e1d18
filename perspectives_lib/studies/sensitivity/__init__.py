"""The second paper's questions, put to public data. It is a conceptual replication."""
