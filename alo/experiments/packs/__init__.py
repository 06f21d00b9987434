"""Train on a borrowed machine with no network: pack here, run there, collect here."""
