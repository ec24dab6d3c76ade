"""The words that suggest a role, as data. Flow decides first; these decide second."""
